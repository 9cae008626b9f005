import { nextPaint } from './next-paint.ts';

/** Typing has paused when no key has come for this long. */
const PAUSE_MS = 150;
/** Keys closer than this, as in a burst or when one is held, leave no room for another frame between them. */
const BURST_MS = 80;
const LONGEST_BURST_WAIT_MS = 2000;

/** Null unless the user is typing. */
let waiting: (() => void)[] | null = null;

/**
 * Runs `work` now, or during typing once the next key has been painted. A key that comes just after any other painting
 * has to wait for the next frame.
 */
export function betweenKeys(work: () => void): void {
  if (waiting) waiting.push(work);
  else work();
}

export function watchTyping(): void {
  let pause: ReturnType<typeof setTimeout> | undefined;
  let [keyAt, ranAt] = [-Infinity, 0];
  function runWaiting(stillTyping: boolean): void {
    ranAt = performance.now();
    const due = waiting?.splice(0) ?? [];
    if (!stillTyping) waiting = null;
    for (const work of due) work();
  }
  function onKey(): void {
    waiting ??= [];
    clearTimeout(pause);
    pause = setTimeout(runWaiting, PAUSE_MS, false);
    const now = performance.now();
    const waitsOn = now - keyAt < BURST_MS && now - ranAt < LONGEST_BURST_WAIT_MS;
    keyAt = now;
    if (!waitsOn) void nextPaint().then(() => runWaiting(true));
  }
  addEventListener('keydown', onKey, true);
}
