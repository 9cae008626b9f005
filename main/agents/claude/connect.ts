import { PassThrough } from 'node:stream';
import type { Options, Query, SDKUserMessage } from '@anthropic-ai/claude-agent-sdk';
import { type Exit, exitOf } from '../../lib/child.ts';
import type { ProcessTree, Supervisor } from '../../processes/supervisor.ts';
import type { Installation } from './installation.ts';

const KEPT_STDERR_CHARS = 8000;

/** A running `claude`, driven through the Agent SDK. */
export interface Connection {
  query: Query;
  pid: number | null;
  send(message: SDKUserMessage): void;
  /** Null when it never started. */
  exit: Promise<Exit | null>;
  /** The end of what it has written there. */
  stderr(): string;
  end(): Promise<void>;
}

export async function connect(
  supervisor: Supervisor,
  { path, env }: Installation,
  options: Options & { cwd: string },
  onStderr?: (text: string) => void,
): Promise<Connection> {
  // Loaded when first needed, to keep it out of start-up. This entry is a quarter the size of the main one.
  const sdk = await import('@anthropic-ai/claude-agent-sdk/core');
  const prompts = new PassThrough({ objectMode: true });
  const spawned = Promise.withResolvers<ProcessTree>();
  let stderr = '';
  const query = sdk.query({
    prompt: prompts,
    options: {
      ...options,
      env: { ...options.env, ...env },
      pathToClaudeCodeExecutable: path,
      // Every version of the CLI takes them this way, and ours hold no secret.
      settingsDelivery: 'argv',
      spawnClaudeCodeProcess({ command, args, env: given }) {
        const defined = Object.entries(given).filter((entry): entry is [string, string] => entry[1] !== undefined);
        const tree = supervisor.spawn(command, args, { cwd: options.cwd, env: Object.fromEntries(defined) });
        tree.child.stderr.setEncoding('utf8').on('data', (text: string) => {
          stderr = (stderr + text).slice(-KEPT_STDERR_CHARS);
          onStderr?.(text);
        });
        spawned.resolve(tree);
        return tree.child;
      },
    },
  });
  query.initializationResult().catch(spawned.reject);
  const tree = await spawned.promise;
  return {
    query,
    pid: tree.child.pid ?? null,
    send: (message) => void prompts.write(message),
    exit: tree.child.pid === undefined ? Promise.resolve(null) : exitOf(tree.child).catch(() => null),
    stderr: () => stderr,
    async end() {
      await tree.end();
      prompts.end();
      query.close();
    },
  };
}
