import { closeSync, openSync, writeSync } from 'node:fs';
import Sqlite from 'better-sqlite3';

/** Writes over the first page of a table, as a failing disk would. */
export function damageTable(database: string, table: string): void {
  const sqlite = new Sqlite(database);
  sqlite.pragma('wal_checkpoint(TRUNCATE)');
  const size = Number(sqlite.pragma('page_size', { simple: true }));
  const page = Number(sqlite.prepare('SELECT rootpage FROM sqlite_master WHERE name = ?').pluck().get(table));
  sqlite.close();
  const file = openSync(database, 'r+');
  writeSync(file, Buffer.alloc(size, 0xa5), 0, size, (page - 1) * size);
  closeSync(file);
}
