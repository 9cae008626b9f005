import type { Search } from '../../shared/api/search.ts';
import { type Phrase, type Query, SHORTEST_START } from '../../shared/search/query.ts';
import type { Reader } from '../db/database.ts';
import { filterWords, firstIdAt } from './entries.ts';

export interface Match {
  id: number;
  outputId: number;
  index: number;
}

/** How many words one query may have spelled out, over all its phrases. */
const SPELLED_OUT = 400;
const MOST_ENDINGS = 40;

const MATCHES = `SELECT e.id, e.output_id AS outputId, e.item AS "index" FROM search_index
    CROSS JOIN search_entries e ON e.id = search_index.rowid
    CROSS JOIN session_outputs place ON place.id = e.output_id
    CROSS JOIN session_outputs o ON o.id = coalesce(place.shows_id, place.id)
    CROSS JOIN sessions s ON s.id = place.session_id
    LEFT JOIN prompt_markers m ON m.id = o.prompt_marker_id
  WHERE search_index MATCH ? AND search_index.rowid >= CAST(? AS INTEGER) AND search_index.rowid < CAST(? AS INTEGER)
    AND m.rewound_at IS NULL
  ORDER BY search_index.rowid DESC LIMIT ?`;

/** Tokens hold no ASCII punctuation, so nothing in them is FTS5's syntax. */
const quote = (tokens: string[]): string => `"${tokens.join(' ')}"`;

/** The indexed words that begin so, or null when there are more than `most`. */
function wordsStarting(reader: Reader, start: string, most: number): string[] | null {
  const words: string[] = [];
  for (let from = start; words.length <= most; ) {
    const word = reader.get<{ term: string }>('SELECT term FROM search_words WHERE term >= ? LIMIT 1', from)?.term;
    if (!word?.startsWith(start)) return words;
    words.push(word);
    from = `${word}!`;
  }
  return null;
}

/**
 * For `word*`, FTS5 reads every message that has such a word before it gives the first. Whole words are read only as far
 * as needed, and so are the shortest starts, which have an index of their own.
 */
function expressionOf(reader: Reader, { tokens, open }: Phrase, budget: number): string {
  if (!open) return quote(tokens);
  const start = tokens.at(-1) ?? '';
  const most = Math.min(Math.floor(budget / tokens.length), MOST_ENDINGS);
  const words = [...start].length === SHORTEST_START ? null : wordsStarting(reader, start, most);
  // `src/a` and the like would have a large part of the index read.
  if (!words) return [...start].length < SHORTEST_START && /^\w+$/.test(start) ? quote(tokens) : `${quote(tokens)}*`;
  return [...new Set([start, ...words])].map((word) => quote([...tokens.slice(0, -1), word])).join(' OR ');
}

/** Newest first, less those of rewound turns. */
export function findMatches(reader: Reader, query: Query, search: Omit<Search, 'query'>): Match[] {
  if (query.length === 0) return [];
  const budget = SPELLED_OUT / query.flat().length;
  const terms = query.map((phrases) => `(${phrases.map((each) => expressionOf(reader, each, budget)).join(' OR ')})`);
  const expression = [...filterWords(search).map((word) => quote([word])), ...terms].join(' AND ');
  const { since, before = Number.MAX_SAFE_INTEGER, limit } = search;
  return reader.all<Match>(MATCHES, expression, since ? firstIdAt(since) : 0, before, limit);
}
