/** Calls back once nothing has been going on for a while. */
export class QuietTimer {
  readonly #ms: number;
  readonly #onQuiet: () => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(ms: number, onQuiet: () => void) {
    this.#ms = ms;
    this.#onQuiet = onQuiet;
  }

  /** Any work stops the clock; none starts it afresh. */
  update(work: number): void {
    this.cancel();
    if (work === 0) this.#timer = setTimeout(this.#onQuiet, this.#ms);
  }

  cancel(): void {
    clearTimeout(this.#timer);
  }
}
