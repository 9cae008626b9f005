/** Control characters but tabs and line ends, and the marks that reorder text. */
const unsafe = /(?![\t\n]|\r\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const controlPictures = 0x2400;

/** Agents' text must not drive the terminal. Controls are shown rather than dropped, so that nothing can hide in one. */
export const safeText = (text: string): string =>
  text.replace(unsafe, (mark) => (mark < ' ' ? String.fromCharCode(controlPictures + mark.charCodeAt(0)) : '\ufffd'));

/** One safe line of at most `width` characters. */
export function safeLine(text: string, width = 100): string {
  const line = text.replace(/\s+/g, ' ').trim();
  const characters = [...safeText(line.slice(0, 2 * width + 2))];
  return characters.length > width ? `${characters.slice(0, width - 1).join('')}…` : characters.join('');
}

/** `JSON.stringify` leaves some controls as they are. */
export const safeJson = (value: unknown): string =>
  JSON.stringify(value).replace(unsafe, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
