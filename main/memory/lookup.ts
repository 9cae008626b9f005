import { SHORTEST_START } from '../../shared/search/query.ts';
import type { Reader } from '../db/database.ts';
import { codeOf } from '../lib/error-code.ts';
import type { Weighed } from './rank.ts';
import type { Term } from './words.ts';

export interface Found extends Weighed {
  stem: string;
  /** The notes that hold it, newest first. */
  ids: number[];
}

const MOST_TERMS = 40;
/** For all of a query's terms together. Of a word that more notes hold than its share, only the newest are taken. */
const MOST_IDS = 30_000;
const CHARACTER_WEIGHT = 0.3;

/** An `open` stem may be only the start of a word. Without the index, every note of the project is read. */
function notesWith(reader: Reader, project: string, stem: string, open: boolean, limit: number): Omit<Found, 'weight'> {
  const needle = ` ${stem}${open ? '' : ' '}`;
  const select = (sql: string, ...values: string[]): Omit<Found, 'weight'> => {
    const row = reader.get<{ ids: string }>(
      `SELECT json_group_array(id) AS ids FROM (${sql} LIMIT ?)`,
      ...values,
      limit,
    );
    return { stem, needle, ids: JSON.parse(row?.ids ?? '[]') };
  };
  try {
    const match = `"0p${Buffer.from(project).toString('hex')}" "${stem}"${open ? '*' : ''}`;
    return select('SELECT rowid AS id FROM memory_index WHERE memory_index MATCH ? ORDER BY rowid DESC', match);
  } catch (error) {
    if (!['SQLITE_ERROR', 'SQLITE_CORRUPT_VTAB'].includes(codeOf(error) ?? '')) throw error;
    return select(
      'SELECT id FROM memory_observations WHERE project = ? AND instr(words, ?) ORDER BY id DESC',
      project,
      needle,
    );
  }
}

/** Weighs each term by how rare it is in this project. With `starts`, one that is no word is tried as the start of one. */
export function lookUp(reader: Reader, project: string, all: Term[], starts: boolean): Found[] {
  const terms = all.slice(0, MOST_TERMS);
  if (terms.length === 0) return [];
  const of = 'FROM memory_observations WHERE project = ?';
  const notes = reader.get<{ count: number }>(`SELECT count(*) AS count ${of}`, project)?.count ?? 0;
  const oldest = reader.get<{ id: number }>(`SELECT min(id) AS id ${of} AND pinned = 0`, project)?.id ?? 0;
  const newest = reader.get<{ id: number }>(`SELECT max(id) AS id ${of} AND pinned = 0`, project)?.id ?? 0;
  const share = Math.floor(MOST_IDS / Math.max(terms.length, 3));

  return terms.flatMap(({ stem, kind }) => {
    let found = notesWith(reader, project, stem, false, share);
    if (found.ids.length === 0 && starts && stem.length >= SHORTEST_START)
      found = notesWith(reader, project, stem, true, share);
    const { ids } = found;
    if (ids.length === 0) return [];
    // Where the list was cut short, the older notes are taken to be like the newer.
    const covered = ids.length < share ? 1 : (newest - (ids.at(-1) ?? 0) + 1) / (newest - oldest + 1);
    const holding = covered > 0 ? Math.min(ids.length / Math.min(covered, 1), notes) : notes;
    const rarity = Math.log(1 + (notes - holding + 0.5) / (holding + 0.5));
    return { ...found, weight: kind === 'character' ? rarity * CHARACTER_WEIGHT : rarity };
  });
}

/** Every note that was found, by the weight of the terms that it holds, and then the newest first. */
export function* byPromise(found: Found[]): Generator<number> {
  const sums = new Map<number, number>();
  for (const { ids, weight } of found) for (const id of ids) sums.set(id, (sums.get(id) ?? 0) + weight);
  const groups = Map.groupBy(sums.keys(), (id) => sums.get(id) ?? 0);
  for (const [, ids] of [...groups].sort((a, b) => b[0] - a[0])) yield* ids.sort((a, b) => b - a);
}
