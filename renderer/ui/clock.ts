import { betweenKeys } from './between-keys.ts';

type Listener = (tick: number) => void;
export type Clock = (listener: Listener) => () => void;

/** One interval shared by all subscribers, so that they update in the same frame. It stops when there are none. */
export function clock(everyMs: number): Clock {
  const listeners = new Set<Listener>();
  let timer: ReturnType<typeof setInterval> | undefined;
  let ticks = 0;
  function tick(): void {
    ticks++;
    for (const listener of listeners) listener(ticks);
  }
  return (listener) => {
    if (listeners.size === 0) timer = setInterval(betweenKeys, everyMs, tick);
    listeners.add(listener);
    return () => {
      listeners.delete(listener);
      if (listeners.size === 0) clearInterval(timer);
    };
  };
}

export const eachSecond = clock(1000);
