import { Check, CircleAlert, CircleDashed, Clock, Hourglass, Square, Terminal, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { WaitsFor } from '../../../shared/api/sessions.ts';
import type { ListedSession } from '../../../shared/api/workspace.ts';
import { awaitsGreen } from '../../../shared/domain/evidence.ts';
import { waitReasons, waitWord } from '../../../shared/domain/waits.ts';
import { Elapsed } from '../../ui/Elapsed.tsx';
import { atTime } from '../../ui/format.ts';
import { LineCounts } from '../../ui/LineCounts.tsx';
import { Spinner } from '../../ui/Spinner.tsx';
import { useWorkspace } from '../computer/computer.ts';
import { useTotal } from '../computer/other-computers.ts';
import { type SessionTest, sessionIdsWhere } from '../workspace/workspace.ts';

export const isWorking = ({ status, inBacklog }: ListedSession): boolean =>
  status === 'running' || (status === 'pending' && !inBacklog);

/** Archived and outside sessions can be viewed, but Crystal runs nothing in their folders. */
export const isReadOnly = (session: ListedSession | null): boolean =>
  session !== null && (session.archived || session.origin === 'outside');

export const needsUser = ({ attention }: ListedSession): boolean =>
  attention !== null && attention !== 'limited' && attention !== 'unread';

export const isRunning = (session: ListedSession): boolean =>
  isWorking(session) && !needsUser(session) && !session.waitsFor;

export const useSessionCount = (test: SessionTest): number =>
  useWorkspace((workspace) => sessionIdsWhere(workspace, test).size);

export const useCountEverywhere = (test: SessionTest): number =>
  useTotal((workspace) => sessionIdsWhere(workspace, test).size);

const unreadDot = (
  <svg aria-hidden="true" viewBox="0 0 24 24" className="lucide fill-accent">
    <circle cx="12" cy="12" r="5.5" />
  </svg>
);

const states = {
  approval: { label: 'Needs approval', icon: <CircleAlert className="text-warn" />, word: 'approval' },
  question: { label: 'Has a question', icon: <CircleAlert className="text-warn" />, word: 'question' },
  proposal: { label: 'Proposes tasks', icon: <CircleAlert className="text-warn" />, word: 'tasks' },
  backlog: { label: 'In the backlog', icon: <CircleDashed className="text-dim" />, word: 'backlog' },
  held: { label: 'Held', icon: <CircleAlert className="text-warn" />, word: 'held' },
  stuck: { label: 'Stuck', icon: <Hourglass className="text-warn" />, word: 'stuck' },
  failed: { label: 'Failed', icon: <X className="text-bad" />, word: 'failed' },
  pending: { label: 'Starting', icon: <Clock className="text-dim" />, word: 'starting' },
  running: { label: 'Running', icon: <Spinner slow />, word: null },
  checking: { label: 'Being checked', icon: <Spinner slow />, word: 'checking' },
  unread: { label: 'Unread', icon: unreadDot, word: null },
  stopped: { label: 'Stopped', icon: <Square className="scale-75 text-dim" />, word: 'stopped' },
  terminal: { label: 'Terminal only', icon: <Terminal className="text-dim" />, word: 'terminal' },
  idle: { label: 'Open in its terminal', icon: <Terminal className="text-dim" />, word: 'idle' },
  merged: { label: 'Merged', icon: <Check className="text-ok" />, word: 'merged' },
  // Not green: that an agent has finished says nothing about its work.
  completed: { label: 'Done', icon: <Check className="text-dim" />, word: null },
};

/** The session is merged, read and idle. */
export const isDoneWith = (session: ListedSession): boolean =>
  session.merged && session.attention === null && !isWorking(session);

type State = keyof typeof states | WaitsFor;

function lookOf(state: State): { label: string; icon: ReactNode; word: string | null } {
  if (state in states) return states[state as keyof typeof states];
  const reason = state as WaitsFor;
  const { label, brief } = waitReasons[reason];
  return {
    label,
    icon: <Clock className={brief || reason === 'time' || reason === 'session' ? 'text-dim' : 'text-warn'} />,
    word: waitWord(reason),
  };
}

function stateOf(session: ListedSession): State {
  const { attention, status, terminalOnly, waitsFor } = session;
  if (session.inBacklog) return 'backlog';
  if (waitsFor && (waitsFor === 'time' ? attention === null : !needsUser(session))) return waitsFor;
  if (awaitsGreen(session) && !needsUser(session)) return 'checking';
  if (isDoneWith(session)) return 'merged';
  if (terminalOnly && !session.ownerId && attention === null && status !== 'pending') return 'terminal';
  if (session.lifecycle === 'headless' && attention === null && status === 'stopped') return 'idle';
  if (attention !== 'unread' && attention !== 'limited') return attention ?? status;
  return status === 'completed' ? 'unread' : status;
}

export function StateIcon({ state }: { state: State }): ReactNode {
  const { label, icon } = lookOf(state);
  return (
    <span role="img" aria-label={label} title={label} className="flex-none">
      {icon}
    </span>
  );
}

export const StatusIcon = ({ session }: { session: ListedSession }): ReactNode => (
  <StateIcon state={stateOf(session)} />
);

/** A session's status in brief: the time running, a word such as "failed", or the lines changed. */
export function ShortFact({ session }: { session: ListedSession }): ReactNode {
  const state = stateOf(session);
  if (state === 'running' && session.runStartedAt) return <Elapsed since={session.runStartedAt} />;
  if (state === session.waitsFor && session.waitsUntil) return atTime(session.waitsUntil);
  if (session.origin === 'outside' && session.lifecycle === 'closed' && state !== 'failed') return 'ended';
  if (state === 'unread' && session.merged) return states.merged.word;
  return lookOf(state).word ?? <LineCounts additions={session.additions} deletions={session.deletions} />;
}
