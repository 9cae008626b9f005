import type { Entry, Speech, ToolCall } from './conversation.ts';

export interface ErrorReply {
  status: number;
  headers: Record<string, string>;
  body: unknown;
}

/** One request, read in its maker's format and answered in the same. */
export interface Exchange {
  tools: string[];
  history: Entry[];
  /** The agent wants the conversation summarised. It offers its tools all the same. */
  compacting: boolean;
  streaming: boolean;
  whole(blocks: (Speech | ToolCall)[]): unknown;
  stream(blocks: (Speech | ToolCall)[]): AsyncIterable<{ type: string }>;
}

/** A maker's model API. To script another agent, add one of these to the list in `scripted-model.ts`. */
export interface ModelApi {
  serves(path: string): boolean;
  read(body: unknown): Exchange;
  failure(status: number): ErrorReply;
  /** `resetsAt` is in seconds since the epoch. */
  limit(resetsAt: number): ErrorReply;
}
