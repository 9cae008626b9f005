const NEWLINE = 0x0a;
const SHOWN_BYTES = 2000;

interface LineListener {
  line(text: string): void;
  /** Told as soon as a line is known to be too long. The rest of it is thrown away as it comes. */
  tooLong(start: string): void;
}

/** Cuts a stream of bytes into lines, and never holds more than `maxBytes` of one. */
export class Lines {
  readonly #maxBytes: number;
  readonly #listener: LineListener;
  #pieces: Buffer[] = [];
  #size = 0;

  constructor(maxBytes: number, listener: LineListener) {
    this.#maxBytes = maxBytes;
    this.#listener = listener;
  }

  /** The start of a line whose end has not come. */
  get unfinished(): string {
    const held = this.#pieces.reduce((sum, piece) => sum + piece.length, 0);
    return Buffer.concat(this.#pieces, Math.min(held, SHOWN_BYTES)).toString();
  }

  push(chunk: Buffer): void {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, start);
      this.#add(chunk.subarray(start, end < 0 ? undefined : end));
      if (end < 0) return;
      start = end + 1;
      const line = this.#size > this.#maxBytes ? null : Buffer.concat(this.#pieces).toString();
      this.#pieces = [];
      this.#size = 0;
      if (line !== null) this.#listener.line(line);
    }
  }

  #add(piece: Buffer): void {
    if (this.#size > this.#maxBytes) return;
    this.#pieces.push(piece);
    this.#size += piece.length;
    if (this.#size <= this.#maxBytes) return;
    const start = this.unfinished;
    this.#pieces = [];
    this.#listener.tooLong(start);
  }
}
