import { nextPaint } from './next-paint.ts';

/** Typing has paused when no key has come for this long. */
const PAUSE_MS = 150;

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
  function runWaiting(stillTyping: boolean): void {
    const due = waiting?.splice(0) ?? [];
    if (!stillTyping) waiting = null;
    for (const work of due) work();
  }
  function onKey(): void {
    waiting ??= [];
    clearTimeout(pause);
    pause = setTimeout(runWaiting, PAUSE_MS, false);
    void nextPaint().then(() => runWaiting(true));
  }
  addEventListener('keydown', onKey, true);
}
