import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type Sqlite from 'better-sqlite3';
import { whenUnlocked } from './database.ts';
import { storedTime } from './time.ts';

export interface Migration {
  version: number;
  name: string;
  sql: string;
}

export function readMigrations(folder: string): Migration[] {
  const names = readdirSync(folder).filter((name) => name.endsWith('.sql'));
  return names.sort().map((name, index) => {
    const version = Number.parseInt(name, 10);
    if (version !== index + 1) throw new Error(`Migration ${name} is out of order: number ${index + 1} comes next.`);
    return { version, name, sql: readFileSync(join(folder, name), 'utf8') };
  });
}

/** One transaction. Foreign keys are off meanwhile, or rebuilding a table would cascade its children away. */
export async function applyMigration(sqlite: Sqlite.Database, { version, name, sql }: Migration): Promise<void> {
  const migrate = sqlite.transaction(() => {
    sqlite.exec(`CREATE TABLE IF NOT EXISTS schema_migrations (
      version INTEGER PRIMARY KEY, name TEXT NOT NULL, applied_at DATETIME NOT NULL)`);
    sqlite.exec(sql);
    const orphan = sqlite.prepare<[], { table: string; parent: string }>('PRAGMA foreign_key_check').get();
    if (orphan) throw new Error(`a row of ${orphan.table} has no parent in ${orphan.parent}`);
    sqlite.prepare('INSERT INTO schema_migrations VALUES (?, ?, ?)').run(version, name, storedTime());
  });
  sqlite.pragma('foreign_keys = OFF');
  try {
    await whenUnlocked(() => migrate.immediate());
  } finally {
    sqlite.pragma('foreign_keys = ON');
  }
}
