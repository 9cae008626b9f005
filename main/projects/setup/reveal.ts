/** Controls, marks that reorder or have no shape, and blanks that a shell does not take for a space. */
const UNSEEN = /(?![\t\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/u;

/** The marks that colour or join emoji show as the picture that they make. */
const EMOJI = /\p{Extended_Pictographic}(?:\u200d\p{Extended_Pictographic}|\ufe0f|\p{Emoji_Modifier})*/u;
const EMOJI_OR_UNSEEN = new RegExp(`(${EMOJI.source})|${UNSEEN.source}`, 'gu');

const codePoint = (character: string): string =>
  `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;

function shortened(gap: string): string {
  const blankLines = gap.split('\n').length - 2;
  if (blankLines > 2) return `\n⟨${blankLines} blank lines⟩\n`;
  return gap.replace(/[\t ]{32,}/g, (blanks) => ` ⟨${blanks.length} blanks⟩ `);
}

/** Text for the user to judge: nothing in it is invisible, or pushed out of view by empty space. */
export const reveal = (text: string): string =>
  text
    .replace(EMOJI_OR_UNSEEN, (character, emoji?: string) => emoji ?? `⟨${codePoint(character)}⟩`)
    .replace(/[\t\n ]{4,}/g, shortened);
