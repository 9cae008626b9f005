import { useEffect, useState } from 'react';
import type { Run } from '../../../shared/api/runs.ts';
import { useComputer } from '../../app/client/computer.ts';
import { useOpenSession } from '../sessions/open-session.ts';

/** The commands that have a tab in the session in view. */
export function useRuns(): Run[] {
  const computer = useComputer();
  const { id: sessionId } = useOpenSession();
  const [runs, setRuns] = useState<Run[]>([]);
  useEffect(() => computer.subscribe('runs', { sessionId }, { state: setRuns, event: setRuns }), [computer, sessionId]);
  return runs;
}
