import { spawn } from 'node:child_process';
import { constants } from 'node:os';

/** Its message says what to do, and is shown as it is. */
export class SetupError extends Error {
  constructor(message, exitCode = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** npm passes a signal only to the shell that it put between itself and us, which then dies without passing it on. */
export function endWithParent() {
  const parent = process.ppid;
  const timer = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(timer);
    process.kill(process.pid, 'SIGTERM');
  }, 250).unref();
}

function start(command, args, options) {
  return new Promise((resolve) => {
    const child = spawn(command, args, { stdio: 'inherit', ...options });
    let interrupted = false;
    const forward = (signal) => {
      interrupted = true;
      child.kill(signal);
    };
    const finish = (code) => {
      for (const signal of SIGNALS) process.off(signal, forward);
      resolve({ code, interrupted });
    };
    for (const signal of SIGNALS) process.on(signal, forward);
    child.on('error', () => finish(127));
    child.on('exit', (code, signal) => finish(signal ? 128 + constants.signals[signal] : code));
  });
}

/** Runs a program to its end, passing signals on, and gives its exit code as a shell would. */
export const run = async (command, args) => (await start(command, args)).code;

/** Whether a step of the set-up worked. Its output goes to stderr, so that stdout is the script's alone. */
export async function attempt(command, args, options) {
  const { code, interrupted } = await start(command, args, { stdio: ['ignore', 2, 2], ...options });
  if (interrupted) throw new SetupError('The set-up was interrupted. Run the command again to finish it.', 130);
  return code === 0;
}

/** Uses the npm that started us where there is one: on Windows the one on PATH needs a shell. */
export function npm(args, { cwd, node = process.execPath }) {
  const cli = process.env.npm_execpath || '';
  // In a script of `npm install --global` or `npm pack --dry-run`, those options are inherited through the environment.
  const all = [
    ...args,
    '--global=false',
    '--location=project',
    '--prefix=.',
    '--dry-run=false',
    '--no-audit',
    '--no-fund',
  ];
  if (cli.endsWith('npm-cli.js')) return attempt(node, [cli, ...all], { cwd });
  return attempt('npm', all, { cwd, shell: process.platform === 'win32' });
}
