import type { Note } from '../../shared/api/memory.ts';
import { limits } from '../../shared/limits.ts';
import { SHORTEST_START } from '../../shared/search/query.ts';
import type { Reader } from '../db/database.ts';
import { cut } from '../lib/text.ts';
import { needleOf, notesWith, type Sought } from './postings.ts';
import { type Candidate, P, rank, type WeighedTerm } from './rank.ts';
import { notesIn, REWOUND } from './read.ts';
import { readQuestion, type Term } from './words.ts';

export interface Search {
  query: string;
  type?: string;
  limit: number;
  /** Only whole words that say something of the subject count. */
  strict?: boolean;
}

interface Found extends WeighedTerm, Term {
  ids: number[];
}

const MOST_TERMS = 32;
/** For all of a query's terms together. Of a word that more notes hold than its share, only the newest are taken. */
const MOST_POSTINGS = 40_000;
const NEIGHBOURS = 2;
const SITTING_MS = 3_600_000;

function lookUp(reader: Reader, project: string, terms: Term[], strict: boolean): Found[] {
  const count = (from: number): number =>
    reader.get<{ notes: number }>(
      'SELECT count(*) AS notes FROM memory_observations WHERE project = ? AND pinned IN (0, 1) AND id >= ?',
      project,
      from,
    )?.notes ?? 0;
  const notes = count(0);
  const share = Math.floor(MOST_POSTINGS / Math.max(terms.length, 4));
  return terms.flatMap((term) => {
    let sought: Sought = { stem: term.stem, open: false };
    let ids = notesWith(reader, project, sought, share);
    if (ids.length === 0 && !strict && term.stem.length >= SHORTEST_START) {
      sought = { ...sought, open: true };
      ids = notesWith(reader, project, sought, share);
    }
    if (ids.length === 0) return [];
    const among = ids.length < share ? notes : count(ids.at(-1) ?? 0);
    const weight = Math.log(1 + (Math.max(among - ids.length, 0) + 0.5) / (ids.length + 0.5));
    return { ...term, needle: needleOf(sought), weight, ids };
  });
}

/** By the weight of the terms that each holds, and then the newest first. */
function byPromise(found: Found[]): number[] {
  const sums = new Map<number, number>();
  for (const { ids, weight } of found) for (const id of ids) sums.set(id, (sums.get(id) ?? 0) + weight);
  return [...sums].sort((a, b) => b[1] - a[1] || b[0] - a[0]).map(([id]) => id);
}

interface Row {
  id: number;
  words: string;
  type: string;
  at: number;
  rewound: number;
}

const ROWS = `SELECT o.id, ifnull(o.words, '') AS words, o.type, o.created_at_epoch AS at, ${REWOUND} AS rewound
  FROM memory_observations o LEFT JOIN prompt_markers m ON m.id = o.prompt_marker_id`;
const SAME_SESSION = 'o.memory_session_id = (SELECT memory_session_id FROM memory_observations WHERE id = ?)';

/** A note with those that were saved around it, in order. */
function sittingOf(reader: Reader, id: number): Row[] {
  const side = (where: string): Row[] =>
    reader.all<Row>(`${ROWS} WHERE ${SAME_SESSION} AND ${where} LIMIT ${2 * NEIGHBOURS + 1}`, id, id);
  return [...side('o.id <= ? ORDER BY o.id DESC').reverse(), ...side('o.id > ? ORDER BY o.id')];
}

export function searchNotes(reader: Reader, project: string, { query, type, limit, strict = false }: Search): Note[] {
  const { terms, sequence } = readQuestion(cut(query, limits.searchQueryChars * 4));
  const telling = terms.filter(({ common }) => !common);
  let found = lookUp(reader, project, telling.slice(0, MOST_TERMS), strict);
  const common = terms.filter(({ common }) => common);
  if (found.length === 0 && !strict && telling.length === 0)
    found = lookUp(reader, project, common.slice(0, MOST_TERMS), true);
  const wordsById = new Map<number, string>();
  const candidates = new Map<number, Candidate>();
  let taken = 0;
  for (const id of byPromise(found)) {
    if (taken++ >= Math.max(P.pool, limit)) break;
    const rows = sittingOf(reader, id);
    const centre = rows.findIndex((row) => row.id === id);
    rows.forEach((row, at) => {
      wordsById.set(row.id, row.words);
      if (Math.abs(at - centre) > NEIGHBOURS || row.rewound || (type && row.type !== type)) return;
      if (!found.some(({ needle }) => row.words.includes(needle))) return;
      const near = (others: Row[]): number[] =>
        others.filter((o) => Math.abs(o.at - row.at) < SITTING_MS).map((o) => o.id);
      candidates.set(row.id, {
        id: row.id,
        words: row.words,
        before: near(rows.slice(0, at).reverse()),
        after: near(rows.slice(at + 1)),
      });
    });
  }
  const weightOf = (stem: string): number => found.find((term) => term.stem === stem)?.weight ?? 0;
  const pairs = sequence
    .slice(1)
    .map((stem, at) => ({
      needle: ` ${sequence[at]} ${stem} `,
      weight: (weightOf(stem) + weightOf(sequence[at] ?? '')) / 2,
    }));
  const weighed = [...found, ...common.map(({ stem }) => ({ needle: ` ${stem} `, weight: P.common }))];
  return notesIn(reader, project, rank([...candidates.values()], wordsById, weighed, pairs).slice(0, limit));
}
