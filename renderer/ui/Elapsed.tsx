import { type ReactNode, useEffect, useState } from 'react';
import { localTime, shortDuration, timeAgo } from './format.ts';

function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

export function Elapsed({ since }: { since: string }): ReactNode {
  return <span className="tabular-nums">{shortDuration(useNow(1000) - Date.parse(since))}</span>;
}

export function Ago({ time }: { time: string }): ReactNode {
  return <span title={localTime(time)}>{timeAgo(time, useNow(30_000))}</span>;
}
