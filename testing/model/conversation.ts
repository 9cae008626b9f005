/** What the scripted model knows of a request and says in reply, whichever API carried it. */

export interface Entry {
  /** `context` is what the agent adds by itself: reminders, the environment, the plan file's path. */
  role: 'user' | 'context' | 'assistant' | 'result';
  text: string;
  /** On the result of a tool that failed or was denied. */
  failed?: boolean;
}

export interface Speech {
  kind: 'text' | 'thinking';
  chunks: string[];
  /** Milliseconds after each chunk. */
  pause: number;
}

export interface ToolCall {
  kind: 'tool';
  /** The tool's name, or the end of it. */
  name: string;
  input: unknown;
}

export type Step =
  Speech | ToolCall | { kind: 'fail'; status: number } | { kind: 'limit'; seconds: number; key: string };

/** Decides the next reply. Only its last step may be a tool call. */
export type Director = (history: Entry[]) => Step[];

export const say = (text: string): Speech => ({ kind: 'text', chunks: [text], pause: 0 });
export const callTool = (name: string, input: unknown): ToolCall => ({ kind: 'tool', name, input });

/** The steps that come after the tool calls answered in `since`, up to and including the next call. */
export function nextSteps(steps: Step[], since: Entry[]): Step[] {
  const answered = since.filter((entry) => entry.role === 'result').length;
  const ends = steps.flatMap((step, index) => (step.kind === 'tool' ? [index + 1] : []));
  return steps.slice(ends[Math.min(answered, ends.length) - 1] ?? 0, ends[answered]);
}
