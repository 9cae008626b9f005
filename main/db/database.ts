import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type Sqlite from 'better-sqlite3';
import { Refusal } from '../../shared/refusal.ts';
import { codeOf } from '../lib/error-code.ts';
import { Serial } from '../lib/serial.ts';

export type Value = string | number | null;

export interface Reader {
  get<Row>(sql: string, ...values: Value[]): Row | undefined;
  all<Row>(sql: string, ...values: Value[]): Row[];
  /** For reading until a budget is spent. */
  each<Row>(sql: string, ...values: Value[]): IterableIterator<Row>;
}

export interface Transaction extends Reader {
  run(sql: string, ...values: Value[]): { changes: number; id: number };
  /** Table and column names come from our own code, never from input. Returns the new row's id. */
  insert(table: string, row: Record<string, Value>): number;
  /** Columns whose value is undefined stay as they are. */
  update(table: string, id: string | number, changes: Record<string, Value | undefined>): void;
}

const DELETE_CHUNK_ROWS = 1000;
const LONGEST_PAUSE_MS = 200;

/** SQLite is told never to wait for a lock, because it would wait on the thread that answers the window. */
export async function whenUnlocked<Result>(attempt: () => Result, giveUp?: AbortSignal): Promise<Result> {
  for (let pause = 2; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return attempt();
    } catch (error) {
      if (!codeOf(error)?.startsWith('SQLITE_BUSY')) throw error;
      if (giveUp?.aborted) {
        throw new Refusal('database_locked', 'Another program holds a lock on sessions.db. Close it and try again.');
      }
      await sleep(pause);
    }
  }
}

function transactionOn(sqlite: Sqlite.Database): Transaction {
  const statements = new Map<string, Sqlite.Statement<Value[]>>();
  const prepared = (sql: string): Sqlite.Statement<Value[]> => {
    const statement = statements.get(sql) ?? sqlite.prepare<Value[]>(sql);
    statements.set(sql, statement);
    return statement;
  };
  const run: Transaction['run'] = (sql, ...values) => {
    const { changes, lastInsertRowid } = prepared(sql).run(...values);
    return { changes, id: Number(lastInsertRowid) };
  };
  return {
    get: <Row>(sql: string, ...values: Value[]) => prepared(sql).get(...values) as Row | undefined,
    all: <Row>(sql: string, ...values: Value[]) => prepared(sql).all(...values) as Row[],
    each: <Row>(sql: string, ...values: Value[]) => prepared(sql).iterate(...values) as IterableIterator<Row>,
    run,
    insert(table, row) {
      const columns = Object.keys(row);
      return run(`INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => '?')})`, ...Object.values(row)).id;
    },
    update(table, id, changes) {
      const set = Object.entries(changes).filter((change): change is [string, Value] => change[1] !== undefined);
      if (set.length === 0) return;
      const assignments = set.map(([column]) => `${column} = ?`);
      run(`UPDATE ${table} SET ${assignments} WHERE id = ?`, ...set.map(([, value]) => value), id);
    },
  };
}

/** The open `sessions.db`. It holds no feature's queries. */
export class Database {
  readonly #sqlite: Sqlite.Database;
  readonly #transaction: Transaction;
  readonly #writes = new Serial();
  readonly #impatient = new AbortController();

  constructor(sqlite: Sqlite.Database) {
    this.#sqlite = sqlite;
    this.#transaction = transactionOn(sqlite);
  }

  read<Result>(query: (reader: Reader) => Result): Promise<Result> {
    return whenUnlocked(() => query(this.#transaction), this.#impatient.signal);
  }

  /**
   * One transaction, after those asked for before it. Every write outlives a crash of Crystal; a `durable` one is
   * synced, and outlives a power cut too.
   */
  write<Result>(work: (transaction: Transaction) => Result, { durable = false } = {}): Promise<Result> {
    const attempt = (): Result => {
      if (durable) this.#sqlite.pragma('synchronous = FULL');
      try {
        return this.#sqlite.transaction(() => work(this.#transaction)).immediate();
      } catch (error) {
        if (codeOf(error) !== 'SQLITE_FULL') throw error;
        throw new Refusal('disk_full', 'The disk is full, so Crystal cannot store that. Make room and try again.');
      } finally {
        if (durable) this.#sqlite.pragma('synchronous = NORMAL');
      }
    };
    return this.#writes.run(() => whenUnlocked(attempt, this.#impatient.signal));
  }

  /** Deletes a little at a time, so that other work goes on meanwhile. */
  async deleteInChunks(table: string, column: string, value: Value): Promise<void> {
    const sql = `DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM ${table} WHERE ${column} = ? LIMIT ?)`;
    while ((await this.write((tx) => tx.run(sql, value, DELETE_CHUNK_ROWS))).changes > 0) await nextTurn();
  }

  /** From now on a held lock is an error rather than a wait, so that quitting cannot hang on one. */
  stopWaitingForLocks(): void {
    this.#impatient.abort();
  }

  close(): Promise<void> {
    return this.#writes.run(async () => void this.#sqlite.close());
  }
}
