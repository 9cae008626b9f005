import { diffLines } from 'diff';

interface Change {
  from: number;
  to?: number;
  insert?: string;
}

/** The lines to replace to make one text the other, so that the cursor and the view stay with the rest. */
export function changesBetween(old: string, now: string): Change[] {
  const parts = diffLines(old, now, { timeout: 50 });
  if (!parts) return [{ from: 0, to: old.length, insert: now }];
  let at = 0;
  return parts.flatMap(({ value, added, removed }): Change[] => {
    if (added) return [{ from: at, insert: value }];
    at += value.length;
    return removed ? [{ from: at - value.length, to: at }] : [];
  });
}

/** One step of the file's own indentation. */
export const indentOf = (text: string): string => /^(?:\t| {2,8}(?=[^ *]))/m.exec(text)?.[0] ?? '  ';
