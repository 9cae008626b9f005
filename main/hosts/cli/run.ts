import { Command, CommanderError } from 'commander';
import { AppError, toFailure } from '../../../shared/errors.ts';
import { locateInstallation } from '../installation.ts';
import { addCommands } from './commands/index.ts';
import { Context } from './common/context.ts';
import { Output } from './output/output.ts';

const legend = `
A session is named by its id, the start of its id, or its name. A project is named by its id, name or path.
A prompt or value of "-" is read from stdin. Put "--" before one that begins with a dash.`;

/** Looks for --json before parsing, so that a usage error can be printed as JSON too. */
function wantsJson(args: string[]): boolean {
  const end = args.indexOf('--');
  return (end === -1 ? args : args.slice(0, end)).includes('--json');
}

function usageError({ code, message }: CommanderError): AppError {
  const cause = code === 'commander.help' ? 'a command is missing' : message.replace(/^error: /, '');
  const sentence = (cause.charAt(0).toUpperCase() + cause.slice(1)).replaceAll('\n', ' ').replace(/(?<![.)])$/, '.');
  const dash = code === 'commander.unknownOption' ? ' Put "--" before text that begins with a dash.' : '';
  return new AppError('usage', `${sentence}${dash} Add --help to see the usage.`);
}

/** Runs one command line, and returns whether it succeeded. */
export async function run(args: string[], env: NodeJS.ProcessEnv): Promise<boolean> {
  const output = new Output(wantsJson(args));
  const context = new Context(env, output);
  const { version } = locateInstallation();
  let help = '';
  const collect = (text: string): void => {
    help += text;
  };

  const program = new Command('crystalctl')
    .description('Run AI coding agents in git worktrees, as the Crystal window does.')
    .version(version)
    .option('--json', 'print the result as exactly one JSON value')
    .addHelpText('after', legend)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: collect, writeErr: collect, outputError: () => {} })
    .exitOverride();
  addCommands(
    program,
    context,
    args.find((arg) => arg !== '--json'),
  );

  try {
    await program.parseAsync(args, { from: 'user' });
    return true;
  } catch (error) {
    if (!(error instanceof CommanderError)) {
      output.fail(toFailure(error));
    } else if (error.exitCode === 0) {
      output.result(error.code === 'commander.version' ? { version } : { help }, () => help.trimEnd());
      return true;
    } else {
      if (help) output.note(help);
      output.fail(toFailure(usageError(error)));
    }
    return false;
  } finally {
    context.close();
  }
}
