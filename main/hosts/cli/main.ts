import { run } from './run.ts';

// A reader such as `head` may stop early, which is no failure of the command.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') process.exitCode = 1;
});
process.stderr.on('error', () => {});

// The process ends by itself, once all its output has been written. `process.exit` would cut a pipe short.
if (!(await run(process.argv.slice(2), process.env))) process.exitCode = 1;
