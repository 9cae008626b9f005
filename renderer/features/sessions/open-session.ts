import { createContext, use } from 'react';
import { createStore, type StoreApi, useStore } from 'zustand';
import type { Failure } from '../../../shared/api/common.ts';
import type { Session, SessionEvent, SessionState } from '../../../shared/api/sessions.ts';
import type { TranscriptItem } from '../../../shared/api/transcript.ts';
import type { TurnSummary } from '../../../shared/api/turns.ts';
import { toFailure } from '../../../shared/refusal.ts';
import { batched } from '../../app/client/batched.ts';
import type { Computer } from '../../app/client/computer.ts';
import { createPager, type Pager } from '../transcript/pager.ts';

interface OpenState extends Omit<SessionState, 'session'> {
  /** Null until it is known, which for a session in the sidebar is at once. */
  session: Session | null;
  /** The live text has been stored, and its item is shown instead. */
  liveStored: boolean;
  /** Why it cannot be shown. */
  gone: Failure | null;
  /** By number. A long session has only those near where the user has been. */
  turns: ReadonlyMap<number, TurnSummary>;
  turnCount: number;
  /** Grows whenever files may have changed. */
  edits: number;
  /** The newest output heard of since subscribing. */
  lastOutput: number;
}

/** The session in view, and all that is loaded of it. */
export interface OpenSession {
  id: string;
  store: StoreApi<OpenState>;
  transcript: Pager<TranscriptItem>;
  /** Loads the turns around this one, unless it is known. */
  turn(number: number): Promise<TurnSummary | undefined>;
  /** Files may have changed in a way that the core does not hear of. */
  noteEdits(): void;
  /** Follows the session, until the function it returns is called. */
  watch(): () => void;
}

const turnsPerLoad = 200;
const deleted: Failure = { code: 'deleted', message: 'It was deleted.', detail: null, remedy: null };

function withTurns({ turns, turnCount }: OpenState, added: TurnSummary[]): Pick<OpenState, 'turns' | 'turnCount'> {
  const merged = new Map(turns);
  // A list can be older than an event that overtook it, and a turn never reopens.
  for (const turn of added) if (turn.outcome || !merged.get(turn.number)?.outcome) merged.set(turn.number, turn);
  return { turns: merged, turnCount: Math.max(turnCount, ...added.map(({ number }) => number)) };
}

function changesFor(state: OpenState, event: SessionEvent): Partial<OpenState> {
  switch (event.type) {
    case 'session':
      return { session: event.session };
    case 'queue':
      return { queue: event.queue };
    case 'requests':
      return { requests: event.requests };
    case 'progress':
      return { progress: event.progress, edits: state.edits + Number(event.progress === null) };
    case 'live':
      return {
        liveStored: false,
        live: { kind: event.kind, text: (state.live?.text ?? '').slice(0, event.offset) + event.text },
      };
    case 'live-end':
      return { live: null };
    case 'items':
      return {
        lastOutput: event.last,
        liveStored:
          state.liveStored ||
          event.items.some((item) => item.kind === state.live?.kind && item.text === state.live.text),
        edits: state.edits + Number(event.items.some(({ kind }) => kind === 'tool-result')),
      };
    case 'turn':
      return { ...withTurns(state, [event.turn]), edits: state.edits + Number(event.turn.outcome !== null) };
    case 'rewound':
    case 'tried':
      return { edits: state.edits + 1 };
    case 'deleted':
      return { gone: deleted };
  }
}

export function openSession(computer: Computer, id: string): OpenSession {
  const listed = computer.workspace.getState().sessions.get(id);
  const store = createStore<OpenState>(() => ({
    // What the lists know is enough to draw it, in the moment before its own state comes.
    session: listed
      ? { worktreePath: '', nativeSessionId: null, costUsd: 0, context: null, preview: null, ...listed }
      : null,
    queue: { prompts: [], paused: false },
    requests: [],
    live: null,
    liveStored: false,
    progress: null,
    gone: null,
    turns: new Map(),
    turnCount: 0,
    edits: 0,
    lastOutput: 0,
  }));
  const transcript = createPager<TranscriptItem>(
    (range) => computer.call('transcript.page', { sessionId: id, ...range }),
    (item) => item.outputId,
  );

  async function loadTurns(before?: number): Promise<void> {
    // The rail does without them meanwhile, and a reconnection asks again.
    const turns = await computer
      .call('turns.summaries', { sessionId: id, before, limit: turnsPerLoad })
      .catch(() => []);
    store.setState((state) => withTurns(state, turns));
  }

  async function startOver(): Promise<void> {
    store.setState({ turns: new Map(), turnCount: 0 });
    await Promise.all([transcript.startOver(), loadTurns()]);
  }

  /** The session may have been rewound while this page was disconnected. */
  async function catchUp(): Promise<void> {
    const { last } = transcript.store.getState();
    await Promise.all([transcript.catchUp(), loadTurns()]);
    const { items } = transcript.store.getState();
    if (last !== null && items.some(({ kind, outputId }) => kind === 'rewound' && outputId > last)) await startOver();
  }

  const events = batched((event: SessionEvent) => {
    if (event.type === 'items') transcript.append(event.items, event.last);
    store.setState((state) => changesFor(state, event));
    if (event.type === 'rewound') void startOver();
  });

  return {
    id,
    store,
    transcript,
    async turn(number) {
      if (!store.getState().turns.has(number)) await loadTurns(number + turnsPerLoad / 2);
      return store.getState().turns.get(number);
    },
    noteEdits: () => store.setState(({ edits }) => ({ edits: edits + 1 })),
    watch: () =>
      computer.subscribe(
        'session',
        { id },
        {
          state(state) {
            events.flush();
            store.setState({ ...state, gone: null, liveStored: false });
            void catchUp();
          },
          event: events.add,
          refused: (refusal) => store.setState({ gone: toFailure(refusal) }),
        },
      ),
  };
}

export const OpenSessionContext = createContext<OpenSession | null>(null);

export function useOpenSession(): OpenSession {
  const open = use(OpenSessionContext);
  if (!open) throw new Error('This component needs an OpenSessionContext around it.');
  return open;
}

export const useSessionState = <Value>(select: (state: OpenState) => Value): Value =>
  useStore(useOpenSession().store, select);

/** The context is given only once the session is known. */
export const useSession = (): Session => useSessionState((state) => state.session as Session);
