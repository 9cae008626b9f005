import type { InlineKeyboardMarkup } from 'grammy/types';

/** What the Bot API answers when it refuses a call. */
export class ApiError extends Error {
  readonly status: number;
  readonly parameters: object | undefined;

  constructor(status: number, description: string, parameters?: object) {
    super(description);
    this.status = status;
    this.parameters = parameters;
  }
}

/** A call that no state of the chat could make right. */
export class BrokenRule extends ApiError {
  constructor(description: string) {
    super(400, `Bad Request: ${description}`);
  }
}

export const badRequest = (description: string): ApiError => new ApiError(400, `Bad Request: ${description}`);

const TAGS = new Set(['b', 'strong', 'i', 'em', 'u', 'ins', 's', 'strike', 'del', 'a', 'code', 'pre', 'blockquote']);
const ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&amp;': '&', '&quot;': '"' };

/** As the manual has it: every `<`, `>` and `&` that is no part of a tag or an entity must be escaped. */
function parseHtml(html: string): string {
  const open: string[] = [];
  const fail = (why: string): never => {
    throw new BrokenRule(`can't parse entities: ${why}`);
  };
  const text = html.replace(/<(\/?)(\w+)[^<>]*>|&\w+;|[<>&]/g, (piece, closes: string, tag: string | undefined) => {
    if (!tag) return ENTITIES[piece] ?? fail(`"${piece}" is not escaped`);
    if (!TAGS.has(tag)) fail(`Unsupported start tag "${tag}"`);
    if (!closes) open.push(tag);
    else if (open.pop() !== tag) fail(`Unmatched end tag "${tag}"`);
    return '';
  });
  return open.length > 0 ? fail(`Can't find end tag corresponding to start tag "${open[0]}"`) : text;
}

/** The text that the user sees. Its length counts after parsing. */
export function checkedText(given: string, parseMode: string | undefined): string {
  if (!given.isWellFormed()) throw new BrokenRule('text must be encoded in UTF-8');
  if (parseMode !== undefined && parseMode !== 'HTML') throw new BrokenRule('unsupported parse_mode');
  const text = (parseMode ? parseHtml(given) : given).trim();
  if (text === '') throw new BrokenRule('message text is empty');
  if (text.length > 4096) throw new BrokenRule('message is too long');
  return text;
}

export interface Key {
  text: string;
  callback_data: string;
}

export function checkedKeys(markup: InlineKeyboardMarkup | undefined): Key[] {
  const keys = (markup?.inline_keyboard.flat() ?? []) as Key[];
  if (keys.length > 100) throw new BrokenRule('reply markup is too long');
  for (const { text, callback_data: data } of keys) {
    if (text === '' || !text.isWellFormed()) throw new BrokenRule("can't parse inline keyboard button");
    if (!data || Buffer.byteLength(data) > 64) throw new BrokenRule('BUTTON_DATA_INVALID');
  }
  return keys;
}

export function checkLength(what: string, text: string, least: number, most: number): void {
  if (text.length < least || text.length > most) throw new BrokenRule(`${what} has the wrong length`);
}
