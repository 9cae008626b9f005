/** UTC as `YYYY-MM-DD HH:MM:SS.SSS`, which sorts with SQLite's own times. */
export const storedTime = (date: Date = new Date()): string => date.toISOString().slice(0, -1).replace('T', ' ');

/** A time that cannot be read becomes the epoch, so that its row still shows. */
export function isoTime(stored: string | null): string {
  const text = String(stored).replace(' ', 'T');
  const date = new Date(/(?:Z|[+-]\d\d:\d\d)$/.test(text) ? text : `${text}Z`);
  return (Number.isNaN(date.getTime()) ? new Date(0) : date).toISOString();
}

export const isoTimeOrNull = (stored: string | null): string | null => (stored === null ? null : isoTime(stored));

/** The start of the local day, `days` from today. */
export function localMidnight(days: number): Date {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() + days);
}
