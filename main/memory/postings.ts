import type { Reader } from '../db/database.ts';
import { codeOf } from '../lib/error-code.ts';

/** A word to look for. One that is `open` may be only the start of a note's. */
export interface Sought {
  stem: string;
  open: boolean;
}

/** As it stands among a note's words. */
export const needleOf = ({ stem, open }: Sought): string => ` ${stem}${open ? '' : ' '}`;

/** The ids of a project's newest notes that hold a word, newest first. Without the index, every note is read. */
export function notesWith(reader: Reader, project: string, sought: Sought, limit: number): number[] {
  const ids = (sql: string, ...values: string[]): number[] =>
    JSON.parse(
      reader.get<{ ids: string }>(`SELECT json_group_array(id) AS ids FROM (${sql} LIMIT ?)`, ...values, limit)?.ids ??
        '[]',
    );
  try {
    const match = `"0p${Buffer.from(project).toString('hex')}" "${sought.stem}"${sought.open ? '*' : ''}`;
    return ids('SELECT rowid AS id FROM memory_index WHERE memory_index MATCH ? ORDER BY rowid DESC', match);
  } catch (error) {
    if (!['SQLITE_ERROR', 'SQLITE_CORRUPT_VTAB'].includes(codeOf(error) ?? '')) throw error;
    const plain = 'SELECT id FROM memory_observations WHERE project = ? AND instr(words, ?) ORDER BY id DESC';
    return ids(plain, project, needleOf(sought));
  }
}
