import { createReadStream } from 'node:fs';
import { z } from 'zod';
import { exists } from '../../lib/paths.ts';
import { parseJson } from '../../lib/text.ts';

const NEWLINE = 10;
const Unset = z.literal(false).optional();

/** Most lines of a log are bookkeeping, a subagent's, or what Claude tells itself. */
const Said = z.object({
  type: z.enum(['user', 'assistant']),
  timestamp: z.string(),
  isSidechain: Unset,
  isMeta: Unset,
  isCompactSummary: Unset,
});

/** Follows the log that Claude keeps of one conversation. */
export class LogReader {
  readonly #path: string;
  readonly #since: string;
  #offset: number;

  /** Messages from before `since`, an ISO time, are passed over. */
  constructor(path: string, since: string, offset = 0) {
    this.#path = path;
    this.#since = since;
    this.#offset = offset;
  }

  /** The messages that were added since the last call. A line that is still being written waits for the next. */
  async *readOn(): AsyncGenerator<unknown> {
    if (!(await exists(this.#path))) return;
    let rest: Buffer = Buffer.alloc(0);
    for await (const chunk of createReadStream(this.#path, { start: this.#offset, highWaterMark: 1024 * 1024 })) {
      rest = Buffer.concat([rest, chunk]);
      for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
        const line = parseJson(rest.toString('utf8', 0, end));
        rest = rest.subarray(end + 1);
        this.#offset += end + 1;
        if ((Said.safeParse(line).data?.timestamp ?? '') >= this.#since) yield line;
      }
    }
  }
}
