export interface DiffLine {
  sign: '+' | '-' | ' ';
  text: string;
  /** Its number in the old and the new file. Null on the side that lacks it, and in an excerpt. */
  before: number | null;
  after: number | null;
  /** The file ends here without a newline. */
  unterminated?: true;
}

export interface Hunk {
  /** Its first line in the new file. */
  start: number;
  /** What git takes to be the enclosing function. */
  heading: string;
  lines: DiffLine[];
}

const isSign = (character: string): character is DiffLine['sign'] => ['+', '-', ' '].includes(character);
const textOf = (line: string): string => line.slice(1).replace(/\r$/, '');

/** Reads one file's unified diff, also one that was cut short. */
export function parsePatch(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  let lines: DiffLine[] | null = null;
  let before = 0;
  let after = 0;
  for (const line of patch.replace(/\n$/, '').split('\n')) {
    const header = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)/.exec(line);
    // With diff.suppressBlankEmpty, a blank line of context has no sign.
    const sign = line.charAt(0) || ' ';
    if (header) {
      [before, after, lines] = [Number(header[1]), Number(header[2]), []];
      hunks.push({ start: after, heading: header[3] ?? '', lines });
    } else if (isSign(sign)) {
      lines?.push({
        sign,
        text: textOf(line),
        before: sign === '+' ? null : before++,
        after: sign === '-' ? null : after++,
      });
    } else if (sign === '\\') {
      const last = lines?.at(-1);
      if (last) last.unterminated = true;
    } else {
      // A file that became a link comes as two diffs, and the second has a header of its own.
      lines = null;
    }
  }
  return hunks;
}

/** Reads a tool's edit, whose lines have signs but no numbers. */
export const parseExcerpt = (text: string): DiffLine[] =>
  text
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => {
      const sign = line.charAt(0);
      return {
        ...(isSign(sign) ? { sign, text: textOf(line) } : { sign: ' ', text: line }),
        before: null,
        after: null,
      };
    });
