import type { Outcome, QueueEntry } from '../../shared/api/landing.ts';
import { Refusal, toFailure } from '../../shared/refusal.ts';
import type { Transaction } from '../db/database.ts';
import { Emitter } from '../lib/emitter.ts';
import { Serial } from '../lib/serial.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { isAtWork } from '../sessions/store.ts';
import type { Merger } from './merger.ts';
import {
  type EntryRow,
  findEntry,
  isOver,
  listEntries,
  moveToEnd,
  outputOf,
  removeEntry,
  toEntry,
} from './queue-store.ts';
import { reportFailure, Trial } from './trial.ts';

const isDue = ({ state, archive }: EntryRow): boolean => state === 'waiting' || (state === 'landed' && archive === 1);

const outcomeOf = (session: string, entry: EntryRow | undefined): Outcome => ({
  session,
  landed: entry?.state === 'landed',
  reason: entry ? entry.reason : 'It was taken out of the queue.',
  commit: entry?.landed_commit ?? null,
  checked: entry?.state === 'landed' && entry.check_command !== null,
});

/** Tries the stored entries, one at a time in each project. */
export class MergeQueue {
  readonly changed = new Emitter<QueueEntry[]>();
  readonly #sessions: Sessions;
  readonly #merger: Merger;
  /** By project. */
  readonly #trials = new Map<number, { trial: Trial; done: Promise<unknown> }>();
  readonly #deciding = new Serial();
  #closed = false;

  constructor(sessions: Sessions, merger: Merger) {
    this.#sessions = sessions;
    this.#merger = merger;
  }

  get busyCount(): number {
    return this.#trials.size;
  }

  find(id: string): Promise<EntryRow | undefined> {
    return this.#sessions.deps.db.read((reader) => findEntry(reader, id));
  }

  async list(): Promise<QueueEntry[]> {
    const rows = await this.#sessions.deps.db.read(listEntries);
    return rows.map((row) => toEntry(row, row.state === 'working' ? this.#trialOf(row.id)?.trial : undefined));
  }

  async output(id: string): Promise<string> {
    return this.#trialOf(id)?.trial.output || this.#sessions.deps.db.read((reader) => outputOf(reader, id));
  }

  /** Changes entries, which also answers whatever failure they had. */
  async change(ids: string[], edit: (tx: Transaction, id: string) => void): Promise<void> {
    const { db, store } = this.#sessions.deps;
    await db.write((tx) => ids.map((id) => edit(tx, id)), { durable: true });
    for (const id of ids) {
      if ((await store.get(id)).merge_error)
        await (await this.#sessions.runner(id)).report.update({ merge_error: null });
    }
    await this.advance();
  }

  /** Gives what to wait on, to know that nothing of theirs is left running. */
  async remove(ids: string[]): Promise<{ ended: Promise<unknown> }> {
    const running = await this.#deciding.run(async () => {
      const found = ids.flatMap((id) => this.#trialOf(id) ?? []);
      for (const { trial } of found) trial.cancel();
      await this.#sessions.deps.db.write((tx) => ids.map((id) => removeEntry(tx, id)));
      return found;
    });
    await this.change(ids, () => {});
    return { ended: Promise.all(running.map(({ done }) => done)) };
  }

  async wait(ids: string[], signal: AbortSignal): Promise<Outcome[]> {
    const outcomes = new Map<string, Outcome>();
    let changed = Promise.withResolvers<void>();
    const wake = (): void => changed.resolve();
    const stop = this.changed.on(wake);
    signal.addEventListener('abort', wake);
    try {
      for (;;) {
        for (const id of ids.filter((each) => !outcomes.has(each))) {
          const entry = await this.find(id);
          const isSettled = !this.#trialOf(id) && (!entry || (isOver(entry) && !isDue(entry)));
          if (isSettled) outcomes.set(id, outcomeOf(id, entry));
        }
        if (ids.every((id) => outcomes.has(id))) return ids.flatMap((id) => outcomes.get(id) ?? []);
        signal.throwIfAborted();
        await changed.promise;
        if (this.#closed) throw new Refusal('quitting', 'Crystal is quitting. The queue goes on when it next starts.');
        changed = Promise.withResolvers();
      }
    } finally {
      stop();
      signal.removeEventListener('abort', wake);
    }
  }

  /** Starts whatever can start. */
  advance(): Promise<void> {
    const { db, log } = this.#sessions.deps;
    return this.#deciding
      .run(async () => {
        if (this.#closed) return;
        for (const entry of await db.read(listEntries)) if (entry.state === 'with-agent') await this.#rejoin(entry);
        for (const entry of await db.read(listEntries)) {
          if (isDue(entry) && !this.#trials.has(entry.project_id)) await this.#start(entry);
        }
        await this.#publish();
      })
      .catch((error) => log.error({ err: error }, 'the merge queue could not go on'));
  }

  /** What was being tried is tried again at the next start. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const { trial } of this.#trials.values()) trial.cancel();
    await this.#deciding.run(async () => {});
    await Promise.all([...this.#trials.values()].map(({ done }) => done));
    this.changed.emit([]);
  }

  #trialOf(id: string): { trial: Trial; done: Promise<unknown> } | undefined {
    return [...this.#trials.values()].find(({ trial }) => trial.sessionId === id);
  }

  async #publish(): Promise<void> {
    if (!this.#closed) this.changed.emit(await this.list());
  }

  /** Half-finished work does not land by itself. */
  async #rejoin({ id }: EntryRow): Promise<void> {
    const { busy, report } = await this.#sessions.runner(id);
    const row = await report.row();
    if (busy || isAtWork(row) || this.#trialOf(id)) return;
    if (row.status === 'completed') return report.deps.db.write((tx) => moveToEnd(tx, id));
    const what = row.status === 'failed' ? 'failed' : 'was stopped';
    const refusal = new Refusal('turn_unfinished', `Its turn ${what}. Queue it again when its work is ready.`);
    await reportFailure(report, toFailure(refusal));
  }

  async #start(entry: EntryRow): Promise<void> {
    const runner = await this.#sessions.runner(entry.id);
    if (this.#closed) return;
    const { report } = runner;
    const trial = new Trial(runner, this.#merger, entry, () => report.inBackground(this.#publish()));
    const running = trial.run().finally(() => this.#trials.delete(entry.project_id));
    // It throws only when its entry cannot be stored. Going on at once would try the same entry for ever.
    const done = report.inBackground(running.then(() => void this.advance()));
    this.#trials.set(entry.project_id, { trial, done });
  }
}
