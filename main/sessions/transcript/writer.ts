import { setTimeout as sleep, setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { TranscriptItem } from '../../../shared/api/transcript.ts';
import { codeOf, messageOf } from '../../../shared/errors.ts';
import { limits } from '../../../shared/limits.ts';
import type { Agents } from '../../agents/index.ts';
import type { Database, Transaction } from '../../base/db/database.ts';
import { storedTime } from '../../base/db/time.ts';
import type { Log } from '../../base/home/log.ts';
import { Emitter } from '../../base/lib/emitter.ts';
import { Mutex } from '../../base/lib/mutex.ts';
import { cut } from '../../base/lib/text.ts';
import { addMessage } from '../history/conversation.ts';
import { insertOutput, type NewOutput, type Note } from '../history/outputs.ts';
import { itemsOf, type Source, shorten } from './items.ts';

/** The session and turn that an output belongs to. */
export interface Destination {
  session: Source;
  turn: { id: number; number: number } | null;
}

export interface Stored {
  sessionId: string;
  items: TranscriptItem[];
  /** The id of the last output. */
  last: number;
}

type Output = Destination & Pick<NewOutput, 'type' | 'data' | 'timestamp'>;

const BATCH_MS = 10;
/** When this many sessions write at once, batches wait longer: each commit writes pages for every session in it. */
const BUSY = { sessions: 8, batchMs: 50 };
const RETRY_MS = 1000;
/** The most outputs in one transaction, so that a backlog does not hold up everything else. */
const BATCH_OUTPUTS = 500;
const ROOM_POLL_MS = 50;

type Work<Result> = (tx: Transaction, note: (to: Destination, note: Note) => number) => Result;

const charsIn = (outputs: Output[]): number => outputs.reduce((sum, { data }) => sum + data.length, 0);

/** Whether an error is the database's or the disk's, so that any row would hit it. Other errors are one row's. */
const isStorageFault = (error: unknown): boolean =>
  /^SQLITE_(BUSY|LOCKED|FULL|IOERR|NOMEM|READONLY|CANTOPEN|PROTOCOL|INTERRUPT|CORRUPT|NOTADB)/.test(
    codeOf(error) ?? '',
  );

/** Stores outputs in order, in small batches, and only then publishes them. */
export class TranscriptWriter {
  readonly stored = new Emitter<Stored>();
  readonly #db: Database;
  readonly #agents: Agents;
  readonly #log: Log;
  readonly #batches = new Mutex();
  readonly #readers = new Mutex();
  #pending: Output[] = [];
  #pendingChars = 0;
  #timer: NodeJS.Timeout | null = null;
  #busy = false;
  /** Kept, because formatting the time for each output is a twentieth of storing it. */
  #now = { ms: 0, timestamp: '' };

  constructor({ db, agents, log }: { db: Database; agents: Agents; log: Log }) {
    this.#db = db;
    this.#agents = agents;
    this.#log = log;
  }

  /**
   * Resolves when there is room for more, for one caller in each turn of the event loop. Agents' output is read no faster
   * than this, so memory stays bounded and a call never waits behind the backlog of every agent.
   */
  async room(): Promise<void> {
    await this.#readers.run(() => yieldToEventLoop());
    while (this.#pendingChars > limits.unstoredOutputChars) await sleep(ROOM_POLL_MS, null, { ref: false });
  }

  append({ session, turn }: Destination, type: NewOutput['type'], data: string): void {
    const ms = Date.now();
    if (ms !== this.#now.ms) this.#now = { ms, timestamp: storedTime(new Date(ms)) };
    this.#pending.push({ session, turn, type, data, timestamp: this.#now.timestamp });
    this.#pendingChars += data.length;
    this.#flushIn(this.#busy ? BUSY.batchMs : BATCH_MS);
  }

  note(to: Destination, note: Note): void {
    this.append(to, 'system', JSON.stringify(note));
  }

  flush(): Promise<void> {
    return this.write(() => {});
  }

  /**
   * Stores the pending outputs, and runs `work` in the transaction of the last. `note` adds an output to it and returns its
   * id. If that fails the outputs stay pending, but one that can never be stored is replaced by a warning.
   */
  write<Result>(work: Work<Result>): Promise<Result> {
    return this.#batches.run(async () => {
      let left = this.#pending.length;
      for (; left > BATCH_OUTPUTS; left -= BATCH_OUTPUTS) {
        await this.#commit(BATCH_OUTPUTS, () => {});
        await yieldToEventLoop();
      }
      return this.#commit(left, work);
    });
  }

  /** Drops the pending outputs of a session that is being deleted. */
  forget(sessionId: string): Promise<void> {
    return this.#batches.run(async () => {
      this.#pending = this.#pending.filter((output) => output.session.id !== sessionId);
      this.#pendingChars = charsIn(this.#pending);
    });
  }

  async close(): Promise<void> {
    await this.flush().catch((error) => this.#log.error({ err: error }, 'the last outputs could not be stored'));
    if (this.#timer) clearTimeout(this.#timer);
  }

  async #commit<Result>(outputs: number, work: Work<Result>): Promise<Result> {
    const batch = this.#pending.slice(0, outputs);
    const stored = new Map<string, Stored>();
    const result = await this.#db
      .write((tx) => {
        stored.clear();
        for (const output of batch) this.#storeOrWarn(tx, output, stored);
        return work(tx, (to, note) =>
          this.#store(tx, { ...to, type: 'system', data: JSON.stringify(note), timestamp: storedTime() }, stored),
        );
      })
      .catch((error: unknown) => {
        if (outputs > 0) this.#flushIn(RETRY_MS);
        throw error;
      });
    this.#pendingChars -= charsIn(this.#pending.splice(0, outputs));
    if (outputs > 0) this.#busy = stored.size >= BUSY.sessions;
    for (const each of stored.values()) this.stored.emit(each);
    return result;
  }

  #flushIn(delay: number): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = null;
      if (this.#pending.length === 0) return;
      this.flush().catch((error) => this.#log.error({ err: error }, 'outputs could not be stored yet'));
    }, delay);
  }

  /** SQLite rolls back only the statement that failed, so the batch can continue without a savepoint. */
  #storeOrWarn(tx: Transaction, output: Output, stored: Map<string, Stored>): void {
    const text = 'An output could not be stored or shown whole.';
    const error = this.#tryToStore(tx, output, stored);
    if (!error) return;
    this.#log.error({ err: error, session: output.session.id }, 'an output was set aside');
    const detail = `${messageOf(error)}\n${cut(String(output.data), limits.toolPreviewChars)}`;
    const warning: Note = { kind: 'warning', text, detail, remedy: null };
    // This fails too if the session has been deleted, but then there is nobody to warn.
    this.#tryToStore(tx, { ...output, turn: null, type: 'system', data: JSON.stringify(warning) }, stored);
  }

  /** Returns the error if this output cannot be stored, or null. Rethrows database and disk errors. */
  #tryToStore(tx: Transaction, output: Output, stored: Map<string, Stored>): unknown {
    try {
      this.#store(tx, output, stored);
      return null;
    } catch (error) {
      if (isStorageFault(error)) throw error;
      return error;
    }
  }

  #store(tx: Transaction, { session, turn, type, data, timestamp }: Output, stored: Map<string, Stored>): number {
    const output = { sessionId: session.id, turnId: turn?.id ?? null, type, data, timestamp };
    const id = insertOutput(tx, output);
    const row = { id, type, data, timestamp, turnId: output.turnId, turn: turn?.number ?? null, agent: null };
    const batch = stored.get(session.id) ?? { sessionId: session.id, items: [], last: id };
    stored.set(session.id, batch);
    batch.last = id;
    for (const item of itemsOf(tx, this.#agents, session, row)) {
      const isMessage = (item.kind === 'user' || item.kind === 'assistant') && item.parentToolId === null;
      if (isMessage) addMessage(tx, output, item.kind, item.text, timestamp);
      batch.items.push(shorten(item));
    }
    return id;
  }
}
