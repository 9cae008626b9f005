import { type ReactNode, useSyncExternalStore } from 'react';
import { clock, eachSecond } from './clock.ts';
import { localTime, shortDuration, timeAgo } from './format.ts';

const nowAndThen = clock(30_000);

export function Elapsed({ since }: { since: string }): ReactNode {
  const text = useSyncExternalStore(eachSecond, () => shortDuration(Date.now() - Date.parse(since)));
  return <span className="tabular-nums">{text}</span>;
}

export function Ago({ time }: { time: string }): ReactNode {
  return <span title={localTime(time)}>{useSyncExternalStore(nowAndThen, () => timeAgo(time))}</span>;
}
