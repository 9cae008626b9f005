import { type ReactNode, useSyncExternalStore } from 'react';
import { localTime, shortDuration, timeAgo } from './format.ts';

/** One timer for all who show the time, so that they change in one frame. It runs only while there are any. */
function clock(everyMs: number): (listener: () => void) => () => void {
  const listeners = new Set<() => void>();
  let timer: ReturnType<typeof setInterval> | undefined;
  return (listener) => {
    if (listeners.size === 0) {
      timer = setInterval(() => {
        for (const each of listeners) each();
      }, everyMs);
    }
    listeners.add(listener);
    return () => {
      listeners.delete(listener);
      if (listeners.size === 0) clearInterval(timer);
    };
  };
}

const [eachSecond, nowAndThen] = [clock(1000), clock(30_000)];

export function Elapsed({ since }: { since: string }): ReactNode {
  const text = useSyncExternalStore(eachSecond, () => shortDuration(Date.now() - Date.parse(since)));
  return <span className="tabular-nums">{text}</span>;
}

export function Ago({ time }: { time: string }): ReactNode {
  return <span title={localTime(time)}>{useSyncExternalStore(nowAndThen, () => timeAgo(time))}</span>;
}
