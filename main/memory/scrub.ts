import { stripVTControlCharacters } from 'node:util';
import { hideSecrets } from '../lib/secret-text.ts';
import { cut } from '../lib/text.ts';

const TAG = /<(\/?)private(?:\s[^<>]{0,200})?>/gi;

/** Tags may nest. One that is never closed hides all the rest. */
function withoutPrivate(text: string): string {
  let [kept, from, depth] = ['', 0, 0];
  for (const { 0: tag, 1: closes, index } of text.matchAll(TAG)) {
    if (depth === 0) kept += text.slice(from, index);
    depth = Math.max(depth + (closes ? -1 : 1), 0);
    from = index + tag.length;
  }
  return depth === 0 ? kept + text.slice(from) : kept;
}

/** What may be remembered of a text. Call it before shortening, which could cut a tag or a key in two. */
export function scrub(text: string): string {
  const plain = stripVTControlCharacters(text).replaceAll('\0', '').replace(/\r\n?/g, '\n').toWellFormed();
  const shown = withoutPrivate(plain);
  return hideSecrets(shown === plain ? plain : shown.trim());
}

export const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

export const shorten = (text: string, chars: number): string =>
  text.length > chars ? `${cut(text, chars - 1)}…` : text;
