import type { AgentConnection } from '../agent/connection.ts';
import { runAgent } from '../agent/run-agent.ts';
import type { OpenTerminal } from '../agent/take-over.ts';
import type { Meter } from '../budgets/meter.ts';
import type { Gate } from '../gates/gate.ts';
import type { LiveSession } from '../live/live-session.ts';
import type { SessionStateMachine } from '../live/state-machine.ts';
import type { AllServices } from '../services/services.ts';
import { StuckWatch } from '../stuck/watch.ts';
import type { All } from '../worktree/all.ts';
import type { Worktree } from '../worktree/worktree.ts';
import type { BegunTurn } from './begin-turn.ts';
import { type MeteredResult, withMeter } from './budget.ts';
import { prepareContinuation } from './interruption.ts';
import { endOf, noteEnd, type TurnEnd } from './outcome.ts';
import { watchActivity } from './usage-limit.ts';

export interface TurnParts {
  session: LiveSession;
  worktree: Worktree;
  /** `worktree`, then those in the session's other repositories. */
  worktrees(): Promise<All<Worktree>>;
  state: SessionStateMachine;
  connection: AgentConnection;
  gates: Gate[];
  /** Set when the user is taking over in the agent's own terminal interface. */
  takeOverTerminal: OpenTerminal | null;
}

/** Runs the agent, metered and watched, and returns how the turn ended. `meanwhile` runs beside it. */
export async function takeTurn(
  deps: AllServices,
  { session, state, connection, takeOverTerminal }: TurnParts,
  begun: BegunTurn,
  meanwhile: () => Promise<void>,
): Promise<TurnEnd> {
  const { signal } = state;
  state.enter('working');
  const stopWatching = watchActivity(deps, session);
  const watch = takeOverTerminal ? null : new StuckWatch(deps, session, connection);
  const run = (meter: Meter | null): Promise<MeteredResult> =>
    runAgent(deps, session, connection, { ...begun, signal, takeOverTerminal, meter });
  const running = takeOverTerminal ? run(null) : withMeter(deps, begun.row, run);
  await session.logFailure(meanwhile());
  const result = await running;
  watch?.close();
  const activity = await stopWatching();
  // A shutdown signals the agent too, which may exit before Crystal has interrupted it.
  if (result.failure && deps.quitting.reason === 'system') state.stop('interrupted', deps.quitting.keepsWork);
  const end = endOf(begun, result, activity, signal.aborted ? state.stoppedAs : null);
  if (end.failure) state.paused = true;
  state.enter('finishing');
  noteEnd(deps, session, begun, end);
  if (end.outcome === 'interrupted' && state.resumesAtStart) {
    const at = deps.quitting.reason === 'system' ? Date.now() : null;
    end.continuation = await prepareContinuation(deps, session, begun.turn, { at, crashed: false });
  }
  return end;
}
