const plain = (text: string): string => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

/** A test for texts that between them hold every word typed, in any order, whatever the case and accents. */
export function wordSearch(typed: string): (...texts: (string | null | undefined)[]) => boolean {
  const words = plain(typed).split(/\s+/).filter(Boolean);
  return (...texts) => {
    const all = words.length > 0 ? plain(texts.join('\n')) : '';
    return words.every((word) => all.includes(word));
  };
}
