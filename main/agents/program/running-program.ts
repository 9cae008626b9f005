import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { AppError } from '../../../shared/errors.ts';
import { limits } from '../../../shared/limits.ts';
import { exitOf } from '../../base/lib/child.ts';
import { LineSplitter } from '../../base/lib/line-splitter.ts';
import { cut, isRecord, parseJson } from '../../base/lib/text.ts';
import type { Env } from '../../base/processes/environment.ts';
import type { ProcessTree } from '../../base/processes/supervisor.ts';
import type { AgentEvent, Launch } from '../common/agent.ts';
import { crashOf } from './failures.ts';
import { type Installation, readVersion, tooOld } from './installation.ts';

const KEPT_STDERR_CHARS = 8000;
/** After this many warnings, unreadable lines appear only in the raw view. */
const MAX_WARNINGS = 5;

export type Exited = Extract<AgentEvent, { type: 'exited' }>;

interface SpawnOptions {
  command: string;
  args: string[];
  cwd: string;
  env: Env;
}

interface Handlers {
  onMessage(message: Record<string, unknown>, line: string): void;
  onEvent?(event: AgentEvent): void;
}

/** An agent's process that exchanges one JSON message a line. Bad or missing output affects only its session. */
export class RunningProgram {
  readonly child: ChildProcessWithoutNullStreams;
  /** Resolves once the whole process tree has ended. */
  readonly exited: Promise<Exited>;

  readonly #installation: Installation;
  readonly #handlers: Handlers;
  readonly #tree: ProcessTree;
  readonly #lines: LineSplitter;
  readonly #startupTimer: NodeJS.Timeout;
  #stderr = '';
  #warnings = 0;
  #ready = false;
  #ended = false;
  #failure: AppError | null = null;

  constructor(installation: Installation, { command, args, cwd, env }: SpawnOptions, handlers: Handlers) {
    this.#installation = installation;
    this.#handlers = handlers;
    // CRYSTAL_NO_HOOK disables Crystal's hook, which is only for outside sessions.
    this.#tree = installation.supervisor.spawn(command, args, { cwd, env: { ...env, CRYSTAL_NO_HOOK: '1' } });
    this.child = this.#tree.child;
    const megabytes = limits.agentMessageBytes / 2 ** 20;
    this.#lines = new LineSplitter({
      maxBytes: limits.agentMessageBytes,
      skipTooLong: true,
      onLine: (line) => this.#onLine(line.toString()),
      onTooLong: (start) =>
        this.#warn(`sent a message of over ${megabytes} MB, which was left out. If the turn stalls, stop it.`, start),
    });
    this.child.stdout.on('data', (chunk: Buffer) => this.#onOutput(chunk));
    this.child.once('exit', () => this.child.stdout.resume());
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR_CHARS);
      handlers.onEvent?.({ type: 'stderr', text });
    });
    this.#startupTimer = setTimeout(() => this.#onStartupTimeout(), limits.agentAnswerMs);
    this.exited = this.#awaitExit();
  }

  write(message: object): void {
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** Call once the agent has answered its first request. Cancels the startup timeout. */
  markReady(): void {
    this.#ready = true;
    clearTimeout(this.#startupTimer);
  }

  /** Ends the whole process tree. `failure`, if given, is reported instead of the way that the process exited. */
  end(failure: AppError | null = null): Promise<void> {
    this.#failure ??= failure;
    this.#ended = true;
    return this.#tree.end();
  }

  /** A full pipe is what slows an agent down. One that has exited is read to its end, since nothing waits long for that. */
  #onOutput(chunk: Buffer): void {
    const { stdout, exitCode, signalCode } = this.child;
    this.#lines.push(chunk);
    if (exitCode !== null || signalCode !== null) return;
    stdout.pause();
    // `read` emits all that has arrived meanwhile as one chunk.
    void this.#installation.room().then(() => stdout.read() ?? stdout.resume());
  }

  #onLine(line: string): void {
    const text = line.trim();
    const message = parseJson(text);
    if (!text) return;
    if (!isRecord(message)) {
      this.#warn('printed a line that is not a message, which was skipped.', cut(text, 2000));
      return;
    }
    try {
      this.#handlers.onMessage(message, text);
    } catch {
      this.#warn('sent a message that Crystal could not interpret.', cut(text, 2000));
    }
  }

  #warn(what: string, detail: string): void {
    const text = `${this.#installation.program.name} ${what}`;
    const quiet = ++this.#warnings > MAX_WARNINGS;
    this.#handlers.onEvent?.(quiet ? { type: 'stderr', text: `${detail}\n` } : { type: 'warning', text, detail });
  }

  #onStartupTimeout(): void {
    const { name, command } = this.#installation.program;
    const message =
      `${name} did not answer within ${limits.agentAnswerMs / 1000} seconds of starting. ` +
      `Run \`${command}\` in a terminal to see whether it waits for something, such as a login.`;
    void this.end(new AppError('agent_silent', message, { detail: this.#stderr, remedy: 'retry' }));
  }

  async #awaitExit(): Promise<Exited> {
    // Report a failed spawn one tick later, so that the turn has started listening.
    const exit = await (this.child.pid === undefined ? nextTurn(null) : exitOf(this.child).catch(() => null));
    clearTimeout(this.#startupTimer);
    await this.#tree.end();
    const { program } = this.#installation;
    // An exit during startup may come from an old version that rejected an option.
    if (exit && program.minVersion && !this.#ready && !this.#ended) {
      this.#failure ??= tooOld(program, await readVersion(this.#installation).catch(() => null));
    }
    const failure = this.#failure ?? crashOf(program, exit, this.#stderr, this.#lines.unfinished);
    return { type: 'exited', code: exit?.code ?? null, failure };
  }
}

/** Whether a process that was started with `before`, and is in conversation `nativeId`, can serve `next`. */
export function isSameLaunch({ resume: _was, ...before }: Launch, next: Launch, nativeId: string | null): boolean {
  const { resume, ...now } = next;
  return !resume?.at && (resume?.nativeId ?? null) === nativeId && isDeepStrictEqual(before, now);
}
