import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Entry, Speech, ToolCall } from './conversation.ts';

export interface ErrorReply {
  status: number;
  headers: Record<string, string>;
  body: unknown;
}

/** One request, read in its maker's format and answered in the same. */
export type Exchange = {
  tools: string[];
  history: Entry[];
  /** The agent wants the conversation summarised. It offers its tools all the same. */
  compacting: boolean;
} & (
  | { whole(blocks: (Speech | ToolCall)[]): unknown }
  | { stream(blocks: (Speech | ToolCall)[]): AsyncIterable<object> }
);

/** A maker's model API. To script another agent, add one of these to the list in `scripted-model.ts`. */
export interface ModelApi {
  serves(path: string): boolean;
  read(body: unknown, path: string): Exchange;
  failure(status: number): ErrorReply;
  /** `resetsAt` is in seconds since the epoch. */
  limit(resetsAt: number): ErrorReply;
}

export const newId = (prefix: string): string => prefix + randomUUID().replaceAll('-', '');

export async function* paced({ chunks, pause }: Speech): AsyncIterable<string> {
  for (const chunk of chunks) {
    yield chunk;
    if (pause) await sleep(pause, undefined, { ref: false });
  }
}
