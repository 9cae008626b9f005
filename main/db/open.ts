import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { messageOf, Refusal } from '../../shared/refusal.ts';
import { Database, whenUnlocked } from './database.ts';
import { applyMigration, type Migration } from './migrate.ts';

const WAL_LIMIT_BYTES = 64 * 1024 * 1024;
const LOCK_PATIENCE_MS = 30_000;

/** Looks through a read-only connection, so that a file we refuse is left exactly as it was. */
function versionOf(path: string): number {
  if (!existsSync(path)) return 0;
  const sqlite = new Sqlite(path, { readonly: true, timeout: 0 });
  try {
    const tables = sqlite.prepare<[], string>("SELECT name FROM sqlite_master WHERE type = 'table'").pluck().all();
    if (tables.length === 0) return 0;
    if (!tables.includes('schema_migrations')) {
      throw new Refusal(
        'database_from_earlier_app',
        `${path} is from the earlier app named Crystal, which this version cannot open. It was left untouched. ` +
          'Move it aside, or set CRYSTAL_HOME to another folder.',
      );
    }
    return sqlite.prepare<[], number | null>('SELECT max(version) FROM schema_migrations').pluck().get() ?? 0;
  } finally {
    sqlite.close();
  }
}

async function checkedVersionOf(path: string, newest: number): Promise<number> {
  const version = await whenUnlocked(() => versionOf(path), AbortSignal.timeout(LOCK_PATIENCE_MS)).catch((error) => {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      'database_unreadable',
      `${path} is not a database that Crystal can read (${messageOf(error)}). It was left untouched. ` +
        'Put a backup in its place, or move it aside to start afresh.',
    );
  });
  if (version <= newest) return version;
  throw new Refusal(
    'database_too_new',
    `${path} is from a newer Crystal (format ${version}; this one reads up to ${newest}). It was left untouched. ` +
      'Update Crystal to open it.',
  );
}

/** Opens the file and brings it up to date, or throws a `Refusal` that says why not. */
export async function openDatabase(options: {
  path: string;
  backups: string;
  migrations: Migration[];
}): Promise<Database> {
  const { path, backups, migrations } = options;
  const version = await checkedVersionOf(path, migrations.length);
  const sqlite = new Sqlite(path, { timeout: 0 });
  try {
    await whenUnlocked(() => sqlite.pragma('journal_mode = WAL'));
    sqlite.pragma('synchronous = NORMAL');
    sqlite.pragma(`journal_size_limit = ${WAL_LIMIT_BYTES}`);
    sqlite.pragma('foreign_keys = ON');

    const pending = migrations.slice(version);
    const backup = version > 0 && pending.length > 0 ? join(backups, `sessions-format-${version}.db`) : null;
    if (backup) await sqlite.backup(backup);
    for (const migration of pending) {
      await applyMigration(sqlite, migration).catch((error) => {
        throw new Refusal(
          'migration_failed',
          `Upgrading ${path} failed at ${migration.name} (${messageOf(error)}), and that step was undone.` +
            (backup ? ` A backup from before the upgrade is at ${backup}.` : ''),
        );
      });
    }
    return new Database(sqlite);
  } catch (error) {
    sqlite.close();
    throw error;
  }
}
