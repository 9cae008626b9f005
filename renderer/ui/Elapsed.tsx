import { type ReactNode, useEffect, useState } from 'react';
import { shortDuration } from './format.ts';

export function Elapsed({ since }: { since: string }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return <span className="tabular-nums">{shortDuration(now - Date.parse(since))}</span>;
}
