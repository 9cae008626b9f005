import { z } from 'zod';
import { limits } from '../limits.ts';
import { Done, Name, Nothing, SessionId } from './common.ts';

export const TerminalSize = z.object({
  cols: z.int().min(2).max(limits.terminalColumns),
  rows: z.int().min(1).max(limits.terminalRows),
});
export type TerminalSize = z.infer<typeof TerminalSize>;

export const Scheme = z.enum(['light', 'dark']);
export type Scheme = z.infer<typeof Scheme>;

export const TerminalExit = z.object({
  code: z.int().nullable(),
  signal: z.string().nullable(),
  /** Crystal ended it. */
  stopped: z.boolean(),
});
export type TerminalExit = z.infer<typeof TerminalExit>;

export const TerminalTab = z.object({
  id: z.string(),
  sessionId: SessionId,
  /** Null for a shell. Otherwise it names, within the session, what another feature runs there. */
  key: z.string().nullable(),
  title: z.string(),
  /** A shell from before a restart is neither running nor exited, until it is shown. */
  running: z.boolean(),
  exit: TerminalExit.nullable(),
  /** It runs more than a shell that waits at its prompt. */
  busy: z.boolean(),
  /** It is in tmux, and outlives Crystal. */
  durable: z.boolean(),
});
export type TerminalTab = z.infer<typeof TerminalTab>;

const BySession = z.object({ sessionId: SessionId });
const ById = z.object({ id: z.string().max(200) });
/** `viewer` is made up by the client, anew for each subscription. */
const ByViewer = ById.extend({ viewer: z.string().max(200) });

export const terminalsApi = {
  /** Starts the user's shell in the worktree, once that is there. */
  open: { input: BySession.extend({ size: TerminalSize.optional() }), output: TerminalTab, userOnly: true },
  /** Fits the terminal to the window that now shows it. A shell from before a restart starts here. */
  show: { input: ById.extend({ size: TerminalSize, scheme: Scheme }), output: Done, userOnly: true },
  /** `binary` text has one byte in each character, as some mouse reports do. */
  write: {
    input: ById.extend({ text: z.string().max(limits.terminalInputChars), binary: z.boolean().default(false) }),
    output: Done,
    userOnly: true,
  },
  /** The viewer has drawn this many more bytes of `output`. A program waits for a viewer that is slow to. */
  acknowledge: { input: ByViewer.extend({ bytes: z.int().min(0) }), output: Done },
  /** Forgets the scrollback, and all above the cursor's line. */
  clear: { input: ById, output: Done, userOnly: true },
  /** Null names a shell after what runs in it. */
  rename: { input: ById.extend({ name: Name.nullable() }), output: Done, userOnly: true },
  /** Ends everything that was started in it, and takes its tab away. */
  close: { input: ById, output: Done, userOnly: true },
  /** Starts a turn that the user drives in the agent's own interface. Closing its tab hands the agent back. */
  openAgent: { input: BySession, output: TerminalTab, userOnly: true },
  /** The command that attaches to the session's tmux, where a shell is started if there is none. */
  attach: {
    input: BySession,
    output: z.object({ command: z.string(), args: z.array(z.string()), cwd: z.string() }),
    userOnly: true,
  },
} as const;

export const terminalTabsTopic = {
  params: BySession,
  state: z.array(TerminalTab),
  event: z.array(TerminalTab),
} as const;

export const ScreenEvent = z.discriminatedUnion('type', [
  /** Draws everything on a terminal that was just reset. It comes first, and again after the viewer fell behind. */
  z.object({ type: z.literal('screen'), size: TerminalSize, text: z.string() }),
  /** Bytes, because decoding them and escaping them for JSON would slow a flood. */
  z.object({ type: z.literal('output'), base64: z.string() }),
  z.object({ type: z.literal('size'), size: TerminalSize }),
  z.object({ type: z.literal('clear') }),
]);
export type ScreenEvent = z.infer<typeof ScreenEvent>;

/** Output must not be drawn twice, so the screen is the first event rather than the state. */
export const terminalScreenTopic = { params: ByViewer, state: Nothing, event: ScreenEvent } as const;
