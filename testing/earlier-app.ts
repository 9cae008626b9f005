import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';

type Columns = Record<string, string | number | Buffer | null>;

const NOW = 'DATETIME DEFAULT CURRENT_TIMESTAMP';
const KEY = 'id INTEGER PRIMARY KEY AUTOINCREMENT';
const OF_SESSION = 'session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE';
const OF_PROJECT = 'REFERENCES projects (id) ON DELETE CASCADE';
const HISTORY = ['session_outputs', 'conversation_messages', 'prompt_markers', 'execution_diffs'];

/** As its first release made it. */
const FIRST_SCHEMA = `
  CREATE TABLE projects (${KEY}, name TEXT NOT NULL, path TEXT NOT NULL UNIQUE, system_prompt TEXT, run_script TEXT,
    active BOOLEAN NOT NULL DEFAULT 0, created_at ${NOW}, updated_at ${NOW}, main_branch TEXT, build_script TEXT,
    default_permission_mode TEXT DEFAULT 'ignore');
  CREATE TABLE project_run_commands (${KEY}, project_id INTEGER NOT NULL ${OF_PROJECT}, command TEXT NOT NULL,
    display_name TEXT, order_index INTEGER DEFAULT 0, created_at ${NOW});
  CREATE TABLE sessions (id TEXT PRIMARY KEY, name TEXT NOT NULL, initial_prompt TEXT NOT NULL,
    worktree_name TEXT NOT NULL, worktree_path TEXT NOT NULL, status TEXT NOT NULL DEFAULT 'pending', created_at ${NOW},
    updated_at ${NOW}, last_output TEXT, exit_code INTEGER, pid INTEGER, claude_session_id TEXT, archived BOOLEAN DEFAULT 0,
    last_viewed_at TEXT, permission_mode TEXT DEFAULT 'ignore', project_id INTEGER ${OF_PROJECT});
  CREATE TABLE session_outputs (${KEY}, ${OF_SESSION}, type TEXT NOT NULL, data TEXT NOT NULL, timestamp ${NOW});
  CREATE TABLE conversation_messages (${KEY}, ${OF_SESSION},
    message_type TEXT NOT NULL CHECK (message_type IN ('user', 'assistant')), content TEXT NOT NULL, timestamp ${NOW});
  CREATE TABLE prompt_markers (${KEY}, ${OF_SESSION}, prompt_text TEXT NOT NULL, output_index INTEGER NOT NULL,
    output_line INTEGER, timestamp ${NOW});
  CREATE TABLE execution_diffs (${KEY}, ${OF_SESSION}, prompt_marker_id INTEGER REFERENCES prompt_markers (id),
    execution_sequence INTEGER NOT NULL, git_diff TEXT, files_changed TEXT, stats_additions INTEGER DEFAULT 0,
    stats_deletions INTEGER DEFAULT 0, stats_files_changed INTEGER DEFAULT 0, before_commit_hash TEXT,
    after_commit_hash TEXT, timestamp ${NOW});
  ${HISTORY.map(
    (table) => `CREATE INDEX idx_${table}_session_id ON ${table} (session_id);
      CREATE INDEX idx_${table}_timestamp ON ${table} (timestamp);`,
  ).join('')}`;

const LATER_TABLES = `
  CREATE TABLE IF NOT EXISTS folders (id TEXT PRIMARY KEY, name TEXT NOT NULL, project_id INTEGER NOT NULL ${OF_PROJECT},
    display_order INTEGER DEFAULT 0, created_at ${NOW}, updated_at ${NOW}, parent_folder_id TEXT REFERENCES folders (id));
  CREATE TABLE IF NOT EXISTS ui_state (${KEY}, key TEXT NOT NULL UNIQUE, value TEXT NOT NULL, updated_at ${NOW});
  CREATE TABLE IF NOT EXISTS tool_panels (id TEXT PRIMARY KEY, ${OF_SESSION}, type TEXT NOT NULL, title TEXT NOT NULL,
    state TEXT, metadata TEXT, settings TEXT DEFAULT '{}', created_at ${NOW});`;

const LATER_COLUMNS = [
  ...HISTORY.map((table) => `${table} panel_id TEXT`),
  'projects display_order INTEGER',
  "projects commit_mode TEXT DEFAULT 'checkpoint'",
  "projects lastUsedModel TEXT DEFAULT 'sonnet'",
  ...['is_main_repo', 'is_favorite'].map((flag) => `sessions ${flag} BOOLEAN DEFAULT 0`),
  ...['base_commit', 'base_branch', 'commit_mode', 'model'].map((column) => `sessions ${column} TEXT`),
  'sessions display_order INTEGER',
  'sessions folder_id TEXT REFERENCES folders (id) ON DELETE SET NULL',
  "sessions tool_type TEXT DEFAULT 'claude'",
];

/** Where a row goes: a session, and from 0.3 on one of its tabs. */
export interface Tab {
  session_id: string;
  panel_id?: string;
}

/** The lines that Claude Code printed. */
export const claudeLines = {
  init: (id: string) => ({ type: 'system', subtype: 'init', session_id: id }),
  says: (text: string) => ({ type: 'assistant', message: { content: [{ type: 'text', text }] } }),
  result: (cost = 0.25) => ({ type: 'result', subtype: 'success', is_error: false, total_cost_usd: cost }),
};

/** Writes a `sessions.db` as the earlier app of the same name did. All is written when this is disposed. */
export class EarlierApp implements Disposable {
  readonly db: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  #second = 0;

  /** Makes the file of its first release, or opens one that is there. */
  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true });
    this.db = new Sqlite(path);
    this.db.exec('PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE');
    if (!this.db.prepare('SELECT 1 FROM sqlite_master').get()) this.db.exec(FIRST_SCHEMA);
  }

  /** What starting its last release did to a file. */
  upgrade(): this {
    this.db.exec(LATER_TABLES);
    for (const [table, column, ...rest] of LATER_COLUMNS.map((line) => line.split(' '))) {
      const has = this.db.prepare('SELECT 1 FROM pragma_table_info(?) WHERE name = ?').get(table, column);
      if (!has) this.db.exec(`ALTER TABLE ${table} ADD COLUMN ${column} ${rest.join(' ')}`);
    }
    this.db.exec('CREATE INDEX IF NOT EXISTS idx_session_outputs_panel_id ON session_outputs (panel_id)');
    return this;
  }

  insert(table: string, row: Columns): number {
    const names = Object.keys(row);
    const sql = `INSERT INTO ${table} (${names}) VALUES (${names.map(() => '?')})`;
    const statement = this.#statements.get(sql) ?? this.db.prepare(sql);
    this.#statements.set(sql, statement);
    return Number(statement.run(...Object.values(row)).lastInsertRowid);
  }

  project(path: string, columns: Columns = {}): number {
    const now = this.#now();
    return this.insert('projects', { name: 'Shop', path, created_at: now, updated_at: now, ...columns });
  }

  session(projectId: number | null, name: string, columns: Columns = {}): Tab {
    const now = this.#now();
    const row = { id: randomUUID(), name, initial_prompt: name, project_id: projectId, status: 'stopped', ...columns };
    const place = { worktree_name: name, worktree_path: `/nowhere/shop/worktrees/${name}` };
    this.insert('sessions', { ...place, exit_code: 0, created_at: now, updated_at: now, ...row });
    return { session_id: String(row.id) };
  }

  tab({ session_id }: Tab, type: 'claude' | 'codex', title: string, customState: object = {}): Tab {
    const id = randomUUID();
    this.insert('tool_panels', { id, session_id, type, title, state: JSON.stringify({ customState }) });
    return { session_id, panel_id: id };
  }

  /** Text is stored as `stdout`, and anything else as `json`. */
  output(tab: Tab, ...lines: (string | object)[]): void {
    for (const line of lines) {
      const [type, data] = typeof line === 'string' ? ['stdout', line] : ['json', JSON.stringify(line)];
      this.insert('session_outputs', { ...tab, type, data, timestamp: this.#now() });
    }
  }

  /** A marker with its message. Outside a tab, the prompt is echoed first. */
  prompt(tab: Tab, text: string, index = this.#count(tab)): void {
    if (!tab.panel_id)
      this.output(tab, `\r\n\x1b[36m[9:00:00 AM]\x1b[0m \x1b[1m 👤 USER PROMPT \x1b[0m\r\n${text}\r\n`);
    this.#marker(tab, text, tab.panel_id || index === 0 ? index : index + 1);
  }

  /** A subagent's task, of which the earlier app made a marker too. */
  task(tab: Tab, text: string): void {
    this.#marker(tab, text, this.#count(tab) + (tab.panel_id ? 1 : 0));
    this.output(tab, { type: 'user', parent_tool_use_id: 'task', message: { content: [{ type: 'text', text }] } });
  }

  reply(tab: Tab, content: string): void {
    this.insert('conversation_messages', { ...tab, message_type: 'assistant', content, timestamp: this.#now() });
  }

  diff({ session_id }: Tab, columns: Columns = {}): void {
    const row = { session_id, execution_sequence: 1, git_diff: '', files_changed: '[]', timestamp: this.#now() };
    this.insert('execution_diffs', { ...row, ...columns });
  }

  /** A whole turn of Claude's. */
  turn(tab: Tab, prompt: string, reply: string, nativeId: string, diff: Columns = {}): void {
    this.prompt(tab, prompt);
    this.output(tab, claudeLines.init(nativeId), claudeLines.says(reply), claudeLines.result());
    this.reply(tab, reply);
    this.diff(tab, diff);
  }

  [Symbol.dispose](): void {
    this.db.exec('COMMIT').close();
  }

  #marker(tab: Tab, text: string, index: number): void {
    const timestamp = this.#now();
    this.insert('prompt_markers', { ...tab, prompt_text: text, output_index: index, timestamp });
    this.insert('conversation_messages', { ...tab, message_type: 'user', content: text, timestamp });
  }

  #count({ session_id, panel_id }: Tab): number {
    const sql = `SELECT count(*) FROM session_outputs WHERE ${panel_id ? 'panel_id' : 'session_id'} = ?`;
    return Number(
      this.db
        .prepare(sql)
        .pluck()
        .get(panel_id ?? session_id),
    );
  }

  /** A second later each time. */
  #now(): string {
    return new Date(Date.UTC(2025, 5, 1, 9, 0, this.#second++)).toISOString().slice(0, 19).replace('T', ' ');
  }
}
