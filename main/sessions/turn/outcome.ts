import type { TurnOutcome } from '../../../shared/api/turns.ts';
import { reachedText } from '../../../shared/domain/budgets.ts';
import type { AppError } from '../../../shared/errors.ts';
import { updateTurn } from '../history/record.ts';
import type { LiveSession } from '../live/live-session.ts';
import type { Services } from '../services/services.ts';
import type { BegunTurn } from './begin-turn.ts';
import type { MeteredResult, OverBudget } from './budget.ts';
import type { Continuation } from './interruption.ts';
import type { LimitedTurn, TurnActivity } from './usage-limit.ts';

export interface TurnEnd {
  outcome: TurnOutcome;
  /** Why it failed, unless that was a usage limit. */
  failure?: AppError | null;
  limited?: LimitedTurn;
  /** For an interrupted turn that goes on at the next start. */
  continuation?: Continuation | null;
  resumePoint?: string | null;
  overBudget?: OverBudget;
  /** For a turn that Crystal died in: the time of its last output. */
  recovered?: { at: string | undefined };
}

export function endOf(
  { row, prompt }: BegunTurn,
  { failure, limit, resumePoint, reached }: MeteredResult,
  activity: TurnActivity,
  stoppedAs: 'stopped' | 'interrupted' | null,
): TurnEnd {
  if (reached && !stoppedAs)
    return { outcome: 'stopped', resumePoint, overBudget: { budget: reached, prompt, activity } };
  if (stoppedAs || !failure) return { outcome: stoppedAs ?? 'completed', resumePoint };
  if (limit) return { outcome: 'failed', resumePoint, limited: { agent: row.agent, limit, prompt, activity } };
  return { outcome: 'failed', resumePoint, failure };
}

/** Tells the user in the transcript how the agent's part ended, and stores where its conversation can resume. */
export function noteEnd(deps: Services<'agents' | 'db'>, session: LiveSession, begun: BegunTurn, end: TurnEnd): void {
  const { turn, row } = begun;
  const { failure, limited, resumePoint } = end;
  session.logFailure(deps.db.write((tx) => updateTurn(tx, turn.id, { resume_point: resumePoint })));
  if (end.outcome === 'interrupted') return;
  if (limited) {
    session.transcript.warn(`${deps.agents.get(row.agent).label} has reached a usage limit: ${limited.limit.reason}`);
  }
  if (end.overBudget) session.transcript.notice(reachedText(end.overBudget.budget, row.id));
  if (failure) {
    session.transcript.note({ kind: 'error', text: failure.message, detail: failure.detail, remedy: failure.remedy });
  }
}
