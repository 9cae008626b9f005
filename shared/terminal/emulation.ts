import { limits } from '../limits.ts';

/** What the core's terminal and a window's must have in common, for the same output to give the same screen. */
export const emulation = {
  allowProposedApi: true,
  scrollback: limits.scrollbackLines,
  // Binary output is full of sequences that do not parse.
  logLevel: 'off',
} as const;

/** A viewer reports its progress in steps of this many bytes. */
export const ACKNOWLEDGE_BYTES = 16 * 1024;

interface Parser {
  registerCsiHandler(id: { final: string }, handle: (params: (number | number[])[]) => boolean): unknown;
}

/** xterm.js obeys "repeat, scroll or tab N times" in a loop, so that twelve bytes could keep it busy for an hour. */
export function ignoreHugeCounts(parser: Parser): void {
  for (const final of 'bILMSTZ') {
    parser.registerCsiHandler({ final }, ([count]) => Number(count) > limits.terminalColumns);
  }
}
