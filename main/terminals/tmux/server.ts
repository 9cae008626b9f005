import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { TerminalSize } from '../../../shared/api/terminals.ts';
import { AppError, messageOf } from '../../../shared/errors.ts';
import { limits } from '../../../shared/limits.ts';
import { headline } from '../../base/lib/text.ts';
import { isBefore } from '../../base/lib/version.ts';
import type { Env } from '../../base/processes/environment.ts';
import { findProgram } from '../../base/processes/find-program.ts';
import type { ProcessTree } from '../../base/processes/supervisor.ts';
import type { Services } from '../../sessions/index.ts';
import type { LaunchContext } from '../tabs/launch-context.ts';

type Deps = Services<'home' | 'supervisor'>;

const MIN_VERSION = '3.2';
const COMMAND_TIMEOUT_MS = 10_000;

/** The terminal type is xterm, because control mode passes programs' output to Crystal's xterm.js unchanged. */
const CONFIG = `# Crystal writes this file each time it starts a shell in tmux.
set -g default-terminal xterm-256color
set -g history-limit ${limits.scrollbackLines}
set -g update-environment ""
set -g window-size latest
set -g mouse on
set -g status-left ""
set -s escape-time 10
set -s set-clipboard external
set -as terminal-features ",xterm*:RGB"
`;

/** Unsets TMUX, so that a `tmux` command typed in the shell reaches the user's server and not Crystal's. */
const START_SHELL = 'unset TMUX TMUX_PANE; export TERM_PROGRAM=Crystal CRYSTAL_TERMINAL="$1"; shift; exec "$@"';

/** Identifies a pane by its id and its process id, because a restarted server reuses pane ids. */
export const PANE_FORMAT = '#{pane_id} #{pane_pid}';

export const tmuxNameOf = (sessionId: string): string => `crystal-${sessionId.replace(/[^\w-]/g, '_')}`;

export interface NewPane {
  session: string;
  terminalId: string;
  shell: { command: string; args: string[] };
  context: LaunchContext;
  size: TerminalSize;
}

/** Throws an `AppError` if tmux is missing or too old. */
export async function findTmux(env: Env): Promise<{ path: string; version: string }> {
  const path = process.platform === 'win32' ? null : await findProgram('tmux', env);
  const wayOut = `Install tmux ${MIN_VERSION} or newer, or turn off terminal.tmux in the settings.`;
  if (!path) throw new AppError('tmux_missing', `tmux was not found on your PATH. ${wayOut}`);
  const { stdout } = await promisify(execFile)(path, ['-V'], { env, timeout: COMMAND_TIMEOUT_MS });
  const version = stdout.trim().replace(/^tmux /, '');
  // A build from source may be called "master".
  const number = /\d+\.\d+/.exec(version)?.[0] ?? MIN_VERSION;
  if (!isBefore(number, MIN_VERSION)) return { path, version };
  throw new AppError('tmux_missing', `tmux ${version} is too old. ${wayOut}`);
}

/** Crystal's own tmux server. It is not supervised, so that it outlives Crystal. */
export class TmuxServer {
  readonly #path: string;
  readonly #deps: Deps;
  readonly #env: Env;

  constructor(path: string, deps: Deps, env: Env) {
    this.#path = path;
    this.#deps = deps;
    this.#env = deps.supervisor.unmarked(env);
  }

  /** Runs tmux in the socket's folder, because the absolute path may exceed the length limit of a socket path. */
  commandLine(...args: string[]): { command: string; args: string[]; cwd: string } {
    // tmux treats a semicolon at the end of an argument as the end of the command, unless it is escaped.
    const literal = args.map((arg) => arg.replace(/;$/, '\\;'));
    const { sockets: cwd } = this.#deps.home;
    return { command: this.#path, args: ['-u', '-S', 'tmux.sock', '-f', this.#config, ...literal], cwd };
  }

  has(session: string): Promise<boolean> {
    return this.#run('has-session', '-t', `=${session}`).then(
      () => true,
      () => false,
    );
  }

  /** Starts a shell in a new window, creating the tmux session if need be. Returns the pane, in `PANE_FORMAT`. */
  async newPane({ session, terminalId, shell, context, size }: NewPane): Promise<string> {
    await writeFile(this.#config, CONFIG);
    const where = (await this.has(session))
      ? ['new-window', '-t', `=${session}:`]
      : ['new-session', '-s', session, '-x', `${size.cols}`, '-y', `${size.rows}`];
    const variables = Object.entries(context.variables).flatMap(([name, value]) => ['-e', `${name}=${value}`]);
    // tmux would expand a # in the folder's name.
    const options = ['-d', '-P', '-F', PANE_FORMAT, '-c', context.cwd.replaceAll('#', '##'), ...variables];
    const program = ['/bin/sh', '-c', START_SHELL, 'sh', terminalId, shell.command, ...shell.args];
    return this.#run(...where, ...options, ...program);
  }

  async kill(session: string): Promise<void> {
    await this.#run('kill-session', '-t', `=${session}`).catch(() => {});
  }

  /** Starts a control-mode client. Unlike the server, it ends with Crystal. */
  control(session: string): ProcessTree {
    const { command, args, cwd } = this.commandLine('-N', '-C', 'attach-session', '-t', `=${session}`);
    return this.#deps.supervisor.spawn(command, args, { cwd, env: this.#env });
  }

  get #config(): string {
    return join(this.#deps.home.root, 'tmux.conf');
  }

  async #run(...words: string[]): Promise<string> {
    const { command, args, cwd } = this.commandLine(...words);
    try {
      const { stdout } = await promisify(execFile)(command, args, { cwd, env: this.#env, timeout: COMMAND_TIMEOUT_MS });
      return stdout.trim();
    } catch (error) {
      const cause = headline((error as { stderr?: string }).stderr ?? '', 200) || 'it did not answer';
      const message = `tmux failed: ${cause}. Try again, or turn off terminal.tmux in the settings.`;
      throw new AppError('tmux_failed', message, { detail: messageOf(error) });
    }
  }
}
