import { z } from 'zod';
import { CommitMode, PermissionMode } from '../../shared/api/common.ts';
import type { Project, ProjectSettings } from '../../shared/api/projects.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Database, Value } from '../db/database.ts';
import { storedTime } from '../db/time.ts';
import { Emitter } from '../lib/emitter.ts';
import { parseJson } from '../lib/text.ts';

export type ProjectEvent = { type: 'project'; project: Project } | { type: 'project-removed'; id: number };

const COLUMNS: Record<keyof ProjectSettings, string> = {
  name: 'name',
  systemPrompt: 'system_prompt',
  buildScript: 'build_script',
  checkCommand: 'check_command',
  copyFiles: 'copy_files',
  defaultPermissionMode: 'default_permission_mode',
  openIdeCommand: 'open_ide_command',
  worktreeFolder: 'worktree_folder',
  lastUsedModel: 'lastUsedModel',
  commitMode: 'commit_mode',
  commitStructuredPromptTemplate: 'commit_structured_prompt_template',
  commitCheckpointPrefix: 'commit_checkpoint_prefix',
};

const SELECT = `SELECT id, path, active, coalesce(display_order, 0) AS displayOrder,
  ${Object.entries(COLUMNS).map(([field, column]) => `${column} AS ${field}`)} FROM projects`;

type Row = Omit<Project, 'active' | 'copyFiles'> & { active: number; copyFiles: string };

const toProject = (row: Row): Project => ({
  ...row,
  active: row.active === 1,
  copyFiles: z.array(z.string()).catch([]).parse(parseJson(row.copyFiles)),
  defaultPermissionMode: PermissionMode.catch('approve').parse(row.defaultPermissionMode),
  commitMode: CommitMode.catch('checkpoint').parse(row.commitMode),
  commitCheckpointPrefix: row.commitCheckpointPrefix ?? '',
});

function toValue(field: string, value: string | string[] | null): Value {
  if (Array.isArray(value)) return JSON.stringify(value);
  return field === 'commitCheckpointPrefix' || value?.trim() ? value : null;
}

export class Projects {
  readonly events = new Emitter<ProjectEvent>();
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async list(): Promise<Project[]> {
    return (await this.#db.read((reader) => reader.all<Row>(`${SELECT} ORDER BY display_order, id`))).map(toProject);
  }

  async get(id: number): Promise<Project> {
    const row = await this.#db.read((reader) => reader.get<Row>(`${SELECT} WHERE id = ?`, id));
    if (!row) throw new Refusal('unknown_project', `There is no project ${id}. It may have been removed.`);
    return toProject(row);
  }

  /** Gives the project that is there already, if one is. Either way it becomes the active one. */
  async add(name: string, path: string): Promise<Project> {
    const id = await this.#db.write(
      (tx) =>
        tx.get<{ id: number }>('SELECT id FROM projects WHERE path = ?', path)?.id ??
        // The columns' own defaults are the stored format, not what a new project should have.
        tx.insert('projects', {
          name,
          path,
          default_permission_mode: 'approve',
          lastUsedModel: null,
          display_order: (tx.get<{ last: number }>('SELECT max(display_order) AS last FROM projects')?.last ?? -1) + 1,
          created_at: storedTime(),
          updated_at: storedTime(),
        }),
    );
    await this.activate(id);
    return this.get(id);
  }

  async update(id: number, changes: Partial<ProjectSettings>): Promise<Project> {
    const columns = Object.entries(changes).map(([field, value]) => [
      COLUMNS[field as keyof ProjectSettings],
      toValue(field, value),
    ]);
    await this.#db.write((tx) =>
      tx.update('projects', id, { ...Object.fromEntries(columns), updated_at: storedTime() }),
    );
    return this.#publish(id);
  }

  async activate(id: number): Promise<void> {
    if ((await this.get(id)).active) return;
    const before = await this.#db.write((tx) => {
      const left = tx.all<{ id: number }>('UPDATE projects SET active = 0 WHERE active = 1 RETURNING id');
      tx.update('projects', id, { active: 1 });
      return left;
    });
    for (const each of [...before, { id }]) await this.#publish(each.id);
  }

  async remove(id: number): Promise<void> {
    await this.#db.write((tx) => tx.run('DELETE FROM projects WHERE id = ?', id));
    this.events.emit({ type: 'project-removed', id });
  }

  async #publish(id: number): Promise<Project> {
    const project = await this.get(id);
    this.events.emit({ type: 'project', project });
    return project;
  }
}
