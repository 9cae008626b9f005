import type { Project } from '../../../shared/api/projects.ts';
import type { Launch } from '../../agents/index.ts';
import { storedTime } from '../../base/db/time.ts';
import type { Checkout } from '../../git/commands/checkout.ts';
import { commitSnapshot } from '../../git/snapshots/snapshot.ts';
import type { Note } from '../history/outputs.ts';
import { insertTurn, updateTurn } from '../history/record.ts';
import type { StoredTurn } from '../history/store.ts';
import type { LiveSession } from '../live/live-session.ts';
import type { Services } from '../services/services.ts';
import { workAccounts } from '../store/accounts.ts';
import { type Prompt, takeNext } from '../store/queue.ts';
import { NO_ERROR, NO_WAIT, nativeIdChanges, type SessionRow, updateSession } from '../store/sessions.ts';
import type { Worktree } from '../worktree/worktree.ts';
import { continuationNotice } from './usage-limit.ts';

type Deps = Services<'agents' | 'db' | 'projects'>;

export type StartedBy = 'prompt' | 'agent' | 'take-over';

export interface BegunTurn {
  turn: StoredTurn;
  /** Null when the agent began the turn itself, or the user took over. */
  prompt: Prompt | null;
  row: SessionRow;
  project: Project;
  launch: Launch;
}

interface Start {
  /** Asked at the last moment, because the agent may begin a turn of its own while this one is prepared. */
  startedBy(): StartedBy;
  head: string | null;
  /** Null for a side question, which has no snapshots. */
  tree: string | null;
  launchFor(row: SessionRow, project: Project): Promise<{ launch: Launch; instructionsHash: string }>;
  signal: AbortSignal;
}

/** In one transaction, the prompt leaves the queue and becomes a turn. Null if it was withdrawn or stopped meanwhile. */
export async function beginTurn(deps: Deps, session: LiveSession, start: Start): Promise<BegunTurn | null> {
  const { head, tree } = start;
  const row = await session.row();
  const project = await deps.projects.get(row.project_id);
  const { launch, instructionsHash } = await start.launchFor(row, project);
  if (start.signal.aborted) return null;
  const startedBy = start.startedBy();
  const agent = deps.agents.get(row.agent);

  const begun = await session.transcript.write((tx, note) => {
    const prompt = startedBy === 'prompt' ? takeNext(tx, row.id) : null;
    if (!prompt && startedBy === 'prompt') return null;
    const startsAfresh = startedBy !== 'agent' && row.skip_continue_next === 1;
    const turn = insertTurn(tx, { instructionsHash, head, sessionId: row.id, prompt, agent: row.agent, startsAfresh });
    const notice =
      startedBy === 'take-over'
        ? `You took over in ${agent.label}'s own interface.`
        : prompt?.continues && continuationNotice(agent.label, prompt);
    const opening: Note = notice ? { kind: 'notice', text: notice } : { kind: 'prompt' };
    // The bare tree is stored first, so that the turn still has a diff if Crystal dies before that is committed.
    updateTurn(tx, turn.id, { first_output_id: note(opening, turn), start_snapshot: tree });
    // Neither leaves the agent a task that it could be asked to continue.
    if (startedBy === 'take-over' || prompt?.text === agent.compactPrompt)
      updateTurn(tx, turn.id, { stays_stopped: 1 });
    updateSession(tx, row.id, {
      ...NO_ERROR,
      ...NO_WAIT,
      status: 'running',
      question: null,
      ...(prompt && { rewind_notice: null }),
      until_green: prompt?.untilGreen ?? undefined,
      work_accounts: JSON.stringify(workAccounts(tx, row.id, prompt)),
      run_started_at: storedTime(),
      ...(startsAfresh && { ...nativeIdChanges(agent, null), skip_continue_next: 0 }),
    });
    return { turn: { ...turn, startSnapshot: tree }, prompt, row, project, launch };
  });
  if (begun) session.transcript.turn = begun.turn;
  return begun;
}

export async function publishStart(session: LiveSession, turn: StoredTurn): Promise<void> {
  await session.publishTurn(turn.id);
  await Promise.all([session.publishQueue(), session.publish()]);
}

/** Publishes the new turn and commits its first snapshot, while the agent is already running. */
export async function publishAndCommitStart(
  { db }: Deps,
  { session, worktree }: { session: LiveSession; worktree: Worktree },
  turn: StoredTurn,
  { checkout, tree, exact }: { checkout: Checkout; tree: string; exact: string | null },
): Promise<void> {
  await publishStart(session, turn);
  const snapshot = await commitSnapshot(checkout, tree, worktree.snapshotRef(`${turn.id}-start`), exact);
  await db.write((tx) => {
    updateTurn(tx, turn.id, { start_snapshot: snapshot });
    updateSession(tx, worktree.owner.id, { last_snapshot: snapshot });
  });
}
