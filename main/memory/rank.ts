import { PART } from './words.ts';

export interface WeighedTerm {
  /** As it stands among a note's words. */
  needle: string;
  /** The fewer notes hold it, the more. */
  weight: number;
}

export interface Candidate {
  id: number;
  words: string;
  /** The notes that were saved just before and after it, in the same sitting, the nearest first. */
  before: number[];
  after: number[];
}

export const P = {
  k1: 1.2,
  b: 0.3,
  title: 1,
  pair: 0.3,
  b1: 0.6,
  b2: 0.4,
  a1: 0.4,
  a2: 0.3,
  topic: 0,
  cover: 0,
  common: 0.1,
  pool: 100,
  subject: 0,
  len: 0,
};

function countIn(text: string, needle: string, from: number): number {
  let count = 0;
  for (let at = text.indexOf(needle, from); at >= 0 && count < 20; at = text.indexOf(needle, at + 1)) count++;
  return count;
}

/** How strongly a note is about each term. */
function strengths(words: string, terms: WeighedTerm[], usualLength: number): number[] {
  const titleEnd = words.indexOf(PART);
  const title = words.slice(0, titleEnd);
  const damping = P.k1 * (1 - P.b + (P.b * words.length) / usualLength);
  return terms.map(({ needle }) => {
    const count = countIn(words, needle, titleEnd);
    const inText = (count * (P.k1 + 1)) / (count + damping);
    return title.includes(needle) ? P.title + inText * P.subject : inText;
  });
}

export function rank(
  candidates: Candidate[],
  wordsById: Map<number, string>,
  terms: WeighedTerm[],
  pairs: WeighedTerm[],
): number[] {
  const usualLength = candidates.reduce((sum, { words }) => sum + words.length, 0) / candidates.length;
  const all = new Map([...wordsById].map(([id, words]) => [id, strengths(words, terms, usualLength)]));
  const total = terms.reduce((s, t) => s + t.weight, 0);
  const scored = candidates.map(({ id, words, before, after }) => {
    const own = all.get(id) ?? [];
    const near = [
      [before[0], P.b1],
      [before[1], P.b2],
      [after[0], P.a1],
      [after[1], P.a2],
    ] as const;
    let score = 0;
    let inTitle = 0,
      n = 0;
    const title = words.slice(0, words.indexOf(PART));
    terms.forEach(({ weight, needle }, at) => {
      const lent = near.map(([other, share]) => share * (all.get(other ?? -1)?.[at] ?? 0));
      score += weight * (Math.max(own[at] ?? 0, ...lent) + P.topic * lent.reduce((a, b) => a + b));
      if (title.includes(needle)) inTitle = 1;
    });
    for (const { needle, weight } of pairs) if (words.includes(needle)) score += P.pair * weight;
    return { id, score: score * (1 + P.cover * inTitle) * Math.min(words.length / usualLength, 2) ** P.len };
  });
  return scored.sort((a, b) => b.score - a.score || b.id - a.id).map(({ id }) => id);
}
