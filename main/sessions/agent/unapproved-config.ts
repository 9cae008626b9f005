import type { Project } from '../../../shared/api/projects.ts';
import { digestOf, type ProjectConfig } from '../../agents/index.ts';
import { someOf } from '../../base/lib/text.ts';
import type { SnapshotFiles } from '../../git/snapshots/snapshot.ts';
import { configFor, reveal, storeWithheldDigest, withheldDigest } from '../../projects/index.ts';
import type { LiveSession } from '../live/live-session.ts';
import type { Services } from '../services/services.ts';
import type { SessionRow } from '../store/sessions.ts';
import type { Worktree } from '../worktree/worktree.ts';

type Deps = Services<'agents' | 'db' | 'git'>;

/** `files` is a snapshot that has just been taken of the worktree. */
export const sessionConfig = (
  deps: Deps,
  { row, project }: { row: SessionRow; project: Project },
  { finder }: Worktree,
  files: SnapshotFiles,
): Promise<ProjectConfig> =>
  configFor(deps, deps.agents.get(row.agent), project, {
    root: row.worktree_path,
    agentFolder: row.agent_folder,
    find: (git, globs) => finder.find(git, files, globs),
  });

/** Warns that the agent runs without the repository's unapproved settings. It warns again only when they change. */
export async function warnOfUnapprovedConfig(
  deps: Deps,
  session: LiveSession,
  row: SessionRow,
  { files }: ProjectConfig,
): Promise<void> {
  const { agents, db } = deps;
  const withheld = files.filter(({ approved }) => !approved);
  const digest = withheld.length > 0 ? digestOf(withheld) : null;
  if (digest === (await db.read((reader) => withheldDigest(reader, row.id)))) return;
  const names = someOf([...new Set(withheld.map(({ path }) => reveal(path)))], 3);
  const text = `${agents.get(row.agent).label} goes without this repository's hooks, MCP servers and allow rules until you approve ${names}.`;
  await session.transcript.write((tx, note) => {
    storeWithheldDigest(tx, row.id, digest);
    if (digest) note({ kind: 'warning', text, detail: null, remedy: 'review-setup' });
  });
}
