import type { Note } from '../../shared/api/memory.ts';
import type { Reader } from '../db/database.ts';
import { cut } from '../lib/text.ts';
import { byPromise, type Found, lookUp } from './lookup.ts';
import { LENT, type Match, measure, score, type Wanted } from './rank.ts';
import { notesIn, REWOUND } from './read.ts';
import { readQuestion } from './words.ts';

export interface Search {
  query: string;
  type?: string;
  limit: number;
  /** Only whole words that say something of the subject count. */
  strict?: boolean;
}

interface Row {
  id: number;
  words: string;
  type: string;
  at: number;
  rewound: number;
}

const QUERY_CHARS = 4000;
/** The index names the notes to read, their words rank them, and the best are ranked again among their neighbours. */
const READ_NOTES = 300;
const READ_CHARS = 400_000;
const BEST_NOTES = 30;
const REACH = LENT.before.length;
const SITTING_MS = 3_600_000;

const ROWS = `SELECT o.id, ifnull(o.words, '') AS words, o.type, o.created_at_epoch AS at, ${REWOUND} AS rewound
  FROM memory_observations o LEFT JOIN prompt_markers m ON m.id = o.prompt_marker_id`;

/** A note with those that its session saved around it, in order: its neighbours, and theirs. */
function around(reader: Reader, row: Row): Row[] {
  const session = 'o.memory_session_id = (SELECT memory_session_id FROM memory_observations WHERE id = ?)';
  const side = (where: string): Row[] =>
    reader.all<Row>(`${ROWS} WHERE ${session} AND ${where} LIMIT ${2 * REACH}`, row.id, row.id);
  return [...side('o.id < ? ORDER BY o.id DESC').reverse(), row, ...side('o.id > ? ORDER BY o.id')];
}

function wantedFor(found: Found[], sequence: string[]): Wanted {
  const weights = new Map(found.map(({ stem, weight }) => [stem, weight]));
  const pairs = new Map<string, number>();
  for (const [at, second] of sequence.slice(1, 2 * found.length + 8).entries()) {
    const first = sequence[at] ?? '';
    pairs.set(` ${first} ${second} `, ((weights.get(first) ?? 0) + (weights.get(second) ?? 0)) / 2);
  }
  return { terms: found, pairs: [...pairs].flatMap(([needle, weight]) => (weight > 0 ? { needle, weight } : [])) };
}

const best = <Scored extends { id: number; score: number }>(scored: Scored[], count: number): Scored[] =>
  scored.sort((a, b) => b.score - a.score || b.id - a.id).slice(0, count);

/** Best first. Every note that it gives holds a word of the query. */
export function searchNotes(reader: Reader, project: string, { query, type, limit, strict = false }: Search): Note[] {
  const { terms, sequence } = readQuestion(cut(query, QUERY_CHARS));
  const ofKind = (...kinds: string[]): typeof terms =>
    kinds.flatMap((kind) => terms.filter((term) => term.kind === kind));
  const telling = strict ? ofKind('word') : ofKind('word', 'character');
  const found = lookUp(reader, project, telling.length > 0 || strict ? telling : terms, !strict);
  const wanted = wantedFor(found, sequence);
  const isAllowed = (row: Row): boolean => !row.rewound && (!type || row.type === type);

  const rows: Row[] = [];
  let chars = 0;
  for (const id of byPromise(found)) {
    const row = reader.get<Row>(`${ROWS} WHERE o.id = ? AND o.type = ifnull(?, o.type)`, id, type ?? null);
    if (!row || !isAllowed(row)) continue;
    chars += row.words.length;
    if (rows.push(row) >= READ_NOTES || (chars > READ_CHARS && rows.length >= limit)) break;
  }
  const matches = new Map<number, Match>();
  function matchOf({ id, words }: Row): Match {
    const match = matches.get(id) ?? measure(id, words, wanted, chars / rows.length);
    matches.set(id, match);
    return match;
  }

  const scores = new Map<number, number>();
  const alone = rows.map((row) => ({ ...row, score: score(matchOf(row), wanted) }));
  for (const centre of best(alone, Math.max(BEST_NOTES, limit))) {
    const sitting = around(reader, centre);
    for (const [at, row] of sitting.entries()) {
      if (Math.abs(at - sitting.indexOf(centre)) > REACH || scores.has(row.id) || !isAllowed(row)) continue;
      if (!matchOf(row).strengths.some(Boolean)) continue;
      const lend = (shares: number[], step: number): { match: Match; share: number }[] =>
        shares.flatMap((share, distance) => {
          const other = sitting[at + step * (distance + 1)];
          const lends = other && !other.rewound && Math.abs(other.at - row.at) < SITTING_MS;
          return lends ? { match: matchOf(other), share } : [];
        });
      scores.set(row.id, score(matchOf(row), wanted, [...lend(LENT.before, -1), ...lend(LENT.after, 1)]));
    }
  }
  const ranked = best(
    [...scores].map(([id, total]) => ({ id, score: total })),
    limit,
  );
  return notesIn(
    reader,
    project,
    ranked.map(({ id }) => id),
  );
}
