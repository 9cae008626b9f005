import type { LiveText, Queue, Session, SessionEvent, SessionState } from '../../shared/api/sessions.ts';
import type { TranscriptItem } from '../../shared/api/transcript.ts';
import { storedTime } from '../db/time.ts';
import type { Source } from '../transcript/items.ts';
import type { Note } from '../transcript/outputs.ts';
import type { Destination } from '../transcript/writer.ts';
import type { SessionDeps } from './deps.ts';
import { previewOf } from './preview.ts';
import { listQueued } from './queue.ts';
import { Requests } from './requests.ts';
import type { SessionChanges, SessionRow } from './store.ts';
import { toSession } from './view.ts';

/** Lists show a session's latest output this often, however fast it comes. */
const ACTIVITY_MS = 1000;

export const sourceOf = ({ id, agent, worktree_path }: SessionRow): Source => ({
  id,
  agent,
  worktreePath: worktree_path,
});

/** All that is told of one session: its row, its transcript, and what is only in memory while it works. */
export class Report {
  readonly deps: SessionDeps;
  readonly id: string;
  readonly requests: Requests;
  /** The turn that outputs now belong to. */
  turn: Destination['turn'] = null;

  #source: Source;
  #progress: string | null = null;
  #live: (LiveText & { whole: boolean }) | null = null;
  #activity: SessionChanges = {};
  #activityTimer: NodeJS.Timeout | null = null;

  constructor(deps: SessionDeps, row: SessionRow) {
    this.deps = deps;
    this.id = row.id;
    this.#source = sourceOf(row);
    this.requests = new Requests(() => {
      this.emit({ type: 'requests', requests: this.requests.list() });
      this.inBackground(this.publish());
    });
  }

  get destination(): Destination {
    return { session: this.#source, turn: this.turn };
  }

  /** What is stored from now on comes from this agent. */
  readWith(agent: string): void {
    this.#source = { ...this.#source, agent };
  }

  row(): Promise<SessionRow> {
    return this.deps.store.get(this.id);
  }

  async session(): Promise<Session> {
    return toSession(await this.row(), this.requests.list());
  }

  async state(): Promise<SessionState> {
    const [session, queue] = await Promise.all([this.session(), this.#queue()]);
    const live = this.#live && { kind: this.#live.kind, text: this.#live.text };
    return { session, queue, requests: this.requests.list(), live, progress: this.#progress };
  }

  emit(event: SessionEvent): void {
    this.deps.events.emit({ sessionId: this.id, event });
  }

  async publish(): Promise<Session> {
    const session = await this.session();
    this.emit({ type: 'session', session });
    return session;
  }

  async publishTurn(markerId: number): Promise<void> {
    const turn = await this.deps.turns.summary(markerId);
    if (turn) this.emit({ type: 'turn', turn });
  }

  async publishQueue(): Promise<void> {
    this.emit({ type: 'queue', queue: await this.#queue() });
  }

  async update(changes: SessionChanges): Promise<Session> {
    await this.deps.store.update(this.id, changes);
    if (changes.queue_paused !== undefined) await this.publishQueue();
    return this.publish();
  }

  /** For work whose failure is only logged. */
  inBackground(work: Promise<unknown>): Promise<unknown> {
    return work.catch((error) =>
      this.deps.log.error({ err: error, session: this.id }, 'a session could not be updated'),
    );
  }

  note(note: Note): void {
    this.deps.transcript.note(this.destination, note);
  }

  warn(text: string, detail: string | null = null): void {
    this.note({ kind: 'warning', text, detail, remedy: null });
  }

  showProgress(progress: string | null): void {
    if (progress === this.#progress) return;
    this.#progress = progress;
    this.emit({ type: 'progress', progress });
  }

  addLiveText(kind: LiveText['kind'], text: string): void {
    if (this.#live?.kind !== kind || this.#live.whole) this.#live = { kind, text: '', whole: false };
    this.emit({ type: 'live', kind, offset: this.#live.text.length, text });
    this.#live.text += text;
  }

  /** Takes the live text away once what replaces it is stored. `partial` stores the text itself, since nothing will. */
  endLiveText({ partial }: { partial: boolean }): void {
    const live = this.#live;
    if (!live || live.whole) return;
    live.whole = true;
    if (partial && live.text.trim()) this.note({ kind: live.kind, text: live.text });
    const end = (): void => {
      if (this.#live !== live) return;
      this.#live = null;
      this.emit({ type: 'live-end' });
    };
    this.inBackground(this.deps.transcript.flush().then(end));
  }

  itemsStored(items: TranscriptItem[], last: number): void {
    this.emit({ type: 'items', items, last });
    for (const item of items) {
      // The user's own doings are not news, and the end of a turn is stored with its time.
      if (item.turn === null || ['user', 'answered', 'turn-end'].includes(item.kind)) continue;
      this.#activity.last_activity = storedTime(new Date(item.at));
      this.#activity.last_output = previewOf(item) ?? this.#activity.last_output;
      this.#activityTimer ??= setTimeout(() => this.inBackground(this.update(this.takeActivity())), ACTIVITY_MS);
    }
  }

  /** The activity that has not been stored yet, which the caller now stores. */
  takeActivity(): SessionChanges {
    const activity = this.#activity;
    if (this.#activityTimer) clearTimeout(this.#activityTimer);
    this.#activityTimer = null;
    this.#activity = {};
    return activity;
  }

  async #queue(): Promise<Queue> {
    const [row, prompts] = await Promise.all([this.row(), this.deps.db.read((reader) => listQueued(reader, this.id))]);
    return { prompts, paused: row.queue_paused === 1 };
  }
}
