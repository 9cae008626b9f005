import type { ScreenEvent } from '../../shared/api/terminals.ts';
import { ACKNOWLEDGE_CHARS } from '../../shared/terminal/emulation.ts';

interface Viewer {
  send(event: ScreenEvent): void;
  /** Characters that it was sent, and has not drawn yet. */
  owed: number;
  /** Set while the program waits for it. */
  patience: NodeJS.Timeout | null;
  /** It took too long, and is sent nothing until it has drawn what it has. */
  leftBehind: boolean;
}

const HOLD_ABOVE = 16 * ACKNOWLEDGE_CHARS;
const RELEASE_BELOW = 8 * ACKNOWLEDGE_CHARS;
const PATIENCE_MS = 1000;

/** The windows that show one terminal. A slow one slows the program; one that has stalled is left behind. */
export class Viewers {
  readonly #viewers = new Map<string, Viewer>();
  readonly #screen: () => ScreenEvent;
  readonly #onHoldChange: () => void;
  #batch = '';

  constructor(screen: () => ScreenEvent, onHoldChange: () => void) {
    this.#screen = screen;
    this.#onHoldChange = onHoldChange;
  }

  get holding(): boolean {
    return this.#viewers.values().some(({ patience }) => patience !== null);
  }

  /** Returns the function that takes the viewer away. */
  add(id: string, send: Viewer['send']): () => void {
    this.#flush();
    const viewer: Viewer = { send, owed: 0, patience: null, leftBehind: false };
    this.#viewers.set(id, viewer);
    send(this.#screen());
    return () => {
      if (this.#viewers.get(id) === viewer) this.#viewers.delete(id);
      this.#release(viewer);
    };
  }

  /** For text that is on the core's screen already. */
  output(text: string): void {
    if (this.#viewers.size === 0 || !text) return;
    if (!this.#batch) queueMicrotask(() => this.#flush());
    this.#batch += text;
  }

  tell(event: ScreenEvent): void {
    this.#flush();
    for (const viewer of this.#viewers.values()) if (!viewer.leftBehind) viewer.send(event);
  }

  acknowledge(id: string, chars: number): void {
    const viewer = this.#viewers.get(id);
    if (!viewer) return;
    viewer.owed = Math.max(0, viewer.owed - chars);
    if (viewer.owed >= RELEASE_BELOW) return;
    this.#release(viewer);
    if (!viewer.leftBehind) return;
    this.#flush();
    viewer.leftBehind = false;
    viewer.send(this.#screen());
  }

  #flush(): void {
    const text = this.#batch;
    this.#batch = '';
    for (const viewer of this.#viewers.values()) {
      if (!text || viewer.leftBehind) continue;
      viewer.owed += text.length;
      viewer.send({ type: 'output', text });
      if (viewer.owed > HOLD_ABOVE && !viewer.patience) this.#hold(viewer);
    }
  }

  #hold(viewer: Viewer): void {
    viewer.patience = setTimeout(() => {
      viewer.leftBehind = true;
      this.#release(viewer);
    }, PATIENCE_MS);
    this.#onHoldChange();
  }

  #release(viewer: Viewer): void {
    if (!viewer.patience) return;
    clearTimeout(viewer.patience);
    viewer.patience = null;
    this.#onHoldChange();
  }
}
