import { z } from 'zod';
import { Line, Name, SessionId } from './common.ts';
import { RunCommand } from './setup.ts';

/** A run command in one session, since it was last started. It lasts as long as its tab. */
export const Run = RunCommand.extend({
  terminalId: z.string(),
  /** `stopped` is by the user or Crystal, and no failure. */
  state: z.enum(['running', 'succeeded', 'failed', 'stopped']),
  exitCode: z.int().nullable(),
  signal: z.string().nullable(),
  /** The local address that it printed, while it runs. */
  url: z.string().nullable(),
});
export type Run = z.infer<typeof Run>;

const InSession = z.object({ sessionId: SessionId });
const One = InSession.extend({ name: Name });
/** With no names, all. */
const Some = InSession.extend({ names: z.array(Name).min(1).max(200).optional() });
const Runs = z.array(Run);

export const runsApi = {
  /** `port` is the session's `CRYSTAL_PORT`, and null once it is archived. */
  list: { input: InSession, output: z.object({ port: z.int().nullable(), runs: Runs }) },
  /**
   * Starts them in order, without waiting for one to end. One that is running is left alone, unless `restart`.
   * Refused with `setup_unapproved` when one may come from a `crystal.json` that waits for an answer.
   */
  start: { input: Some.extend({ restart: z.boolean().default(false) }), output: Runs },
  /** Returns once nothing that they started is alive. */
  stop: { input: Some, output: Runs },
  /** Returns once it has ended. */
  wait: { input: One, output: Run },
  /** Its last lines, as plain text. */
  output: { input: One.extend({ lines: z.int().min(1).max(10_000) }), output: z.string() },
  /** A prompt that tells the agent how it failed. */
  failurePrompt: { input: One, output: z.string() },
  /** Asks a local server whether it would show in a preview. */
  previewObstacle: {
    input: z.object({ url: Line }),
    output: z.enum(['no-server', 'refuses-frames']).nullable(),
    userOnly: true,
  },
} as const;

export const runsTopic = { params: InSession, state: Runs, event: Runs } as const;
