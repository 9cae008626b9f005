/** tmux's control mode: commands go in as lines, and replies, pane output and notifications come back as lines. */

import { LineSplitter } from '../../base/lib/line-splitter.ts';

export interface ControlListener {
  /** Receives the exact bytes that the pane's program wrote. */
  output(pane: string, bytes: Buffer): void;
  /** Receives a notification, such as `layout-change` or `exit`, with the rest of its line. */
  notification(name: string, rest: string): void;
}

/** Receives the lines of a reply, or null if the command failed or tmux has exited. */
export type OnReply = (lines: string[] | null) => void;

const SPACE = 32;
const BACKSLASH = 92;
const OUTPUT = Buffer.from('%output ');

/** Decodes tmux's octal escapes (`\ooo`), in place. */
function unescaped(bytes: Buffer): Buffer {
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    let byte = bytes[at] as number;
    if (byte === BACKSLASH) {
      byte = 0;
      for (const end = at + 3; at < end; ) byte = byte * 8 + ((bytes[++at] as number) & 7);
    }
    bytes[length++] = byte;
  }
  return bytes.subarray(0, length);
}

/** Quotes bytes as one literal argument of a tmux command. NUL bytes cannot be passed, and are dropped. */
export function quoteArgument(bytes: Buffer): string {
  const octal = (character: string): string => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const text = bytes.toString('latin1').replaceAll('\0', '');
  return `"${text.replace(/[^\w ]/g, octal)}"`;
}

export class Control {
  readonly #write: (text: string) => void;
  readonly #listener: ControlListener;
  readonly #waiting: OnReply[] = [];
  readonly #lines = new LineSplitter({ maxBytes: Number.POSITIVE_INFINITY, onLine: (line) => this.#read(line) });
  #block: { guard: string; lines: string[] } | null = null;
  /** Commands wait here until the client is attached. tmux 3.3 may run them before that, and on another session. */
  #held: string[] | null = [];
  #closed = false;

  constructor(write: (text: string) => void, listener: ControlListener) {
    this.#write = write;
    this.#listener = listener;
  }

  /**
   * Runs the commands together, with no pane output between them. `onReply` gets all their lines. It is a callback
   * because it must run in order with the pane output, and a promise would resolve too late.
   */
  send(commands: string[], onReply: OnReply = () => {}): void {
    if (this.#closed) return void queueMicrotask(() => onReply(null));
    let all: string[] | null = [];
    for (const index of commands.keys()) {
      this.#waiting.push((lines) => {
        all = all && lines && all.concat(lines);
        if (index === commands.length - 1) onReply(all);
      });
    }
    const text = `${commands.join('\n')}\n`;
    if (this.#held) this.#held.push(text);
    else this.#write(text);
  }

  ask(command: string): Promise<string[] | null> {
    return new Promise((resolve) => this.send([command], resolve));
  }

  receive(chunk: Buffer): void {
    this.#lines.push(chunk);
  }

  close(): void {
    this.#closed = true;
    for (const onReply of this.#waiting.splice(0)) onReply(null);
  }

  #read(bytes: Buffer): void {
    if (!this.#block && OUTPUT.equals(bytes.subarray(0, OUTPUT.length))) {
      const space = bytes.indexOf(SPACE, OUTPUT.length);
      this.#listener.output(bytes.toString('latin1', OUTPUT.length, space), unescaped(bytes.subarray(space + 1)));
      return;
    }
    const line = bytes.toString();
    const [, name = '', rest = ''] = /^%(\S+) ?(.*)$/.exec(line) ?? [];
    const block = this.#block;
    if (!block) {
      if (name === 'begin') this.#block = { guard: rest, lines: [] };
      else this.#listener.notification(name, rest);
    } else if ((name === 'end' || name === 'error') && rest === block.guard) {
      this.#block = null;
      // The last field is 1 for commands sent here, and 0 for the command that started the client.
      if (rest.endsWith(' 1')) this.#waiting.shift()?.(name === 'end' ? block.lines : null);
      else if (name === 'end') this.#sendHeld();
    } else block.lines.push(line);
  }

  #sendHeld(): void {
    for (const text of this.#held ?? []) this.#write(text);
    this.#held = null;
  }
}
