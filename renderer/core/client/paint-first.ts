import type { Channel } from '../../../shared/rpc/wire.ts';
import { nextPaint } from '../../ui/next-paint.ts';

/** A page that is hidden just before its frame never paints it. */
const LONGEST_WAIT_MS = 100;

/** Null unless messages are being held. */
let held: (() => void)[] | null = null;

/**
 * Holds what the page sends until its next frame is painted. A view that mounts sends some twenty messages, and the core
 * would compete with the painting to answer them.
 */
export function paintBeforeSending(): void {
  if (held) return;
  held = [];
  void Promise.race([nextPaint(), new Promise((late) => setTimeout(late, LONGEST_WAIT_MS))]).then(() => {
    const due = held ?? [];
    held = null;
    for (const send of due) send();
  });
}

/** Makes a channel obey `paintBeforeSending`. Its messages keep their order. */
export const paintingFirst = (channel: Channel): Channel => ({
  ...channel,
  send: (message) => (held ? void held.push(() => channel.send(message)) : channel.send(message)),
});
