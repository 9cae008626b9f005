import { stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Project } from '../../../shared/api/projects.ts';
import type { Agent, ConfigDirs, ConfigFile, ProjectConfig } from '../../agents/index.ts';
import type { Database } from '../../base/db/database.ts';
import type { Git } from '../../git/run/runner.ts';
import { findFiles } from '../../git/snapshots/file-finder.ts';
import { answersFor } from './config-store.ts';

/** A checkout of the project, and the folder in it where agents start. */
export interface AgentLocation {
  root: string;
  agentFolder: string;
  /** Stands in for a walk of the checkout. */
  find?: typeof findFiles;
}

export const mainCheckoutOf = ({ path, agentFolder }: Project): AgentLocation => ({
  root: path,
  agentFolder: agentFolder ?? '',
});

async function configLocation(
  git: Git,
  { projectConfig }: Agent,
  project: Project,
  { root, agentFolder, find = findFiles }: AgentLocation,
): Promise<ConfigDirs> {
  const wanted = resolve(join(root, agentFolder));
  // The checked-out branch may not have the agent folder.
  const cwd = (await stat(wanted).catch(() => null))?.isDirectory() ? wanted : root;
  const globs = projectConfig?.nested ?? [];
  // Listing fails if the folder is gone or is no longer a checkout, and it then has no nested config files.
  const nested = globs.length > 0 ? await find(git.at(root), globs).catch(() => []) : [];
  return { root, mainRoot: project.path, cwd, nested: nested.toSorted() };
}

const distinct = (files: ConfigFile[]): ConfigFile[] => [
  ...new Map(files.map((file) => [`${file.digest} ${file.path}`, file])).values(),
];

/** Returns the repository's config files that would make these agents run something or gain permissions. */
export async function readConfigFiles(
  git: Git,
  agents: Agent[],
  project: Project,
  where: AgentLocation,
): Promise<ConfigFile[]> {
  const read = async (agent: Agent): Promise<ConfigFile[]> =>
    agent.projectConfig?.read(await configLocation(git, agent, project, where)) ?? [];
  return distinct((await Promise.all(agents.map(read))).flat());
}

/** Returns the repository's config files for an agent, each marked with whether the user has approved it. */
export async function configFor(
  { db, git }: { db: Database; git: Git },
  agent: Agent,
  project: Project,
  where = mainCheckoutOf(project),
): Promise<ProjectConfig> {
  const dirs = await configLocation(git, agent, project, where);
  const found = distinct((await agent.projectConfig?.read(dirs)) ?? []);
  const answered = await db.read((reader) => answersFor(reader, project.id, found));
  return {
    dirs,
    files: answered.map(({ path, digest, state }) => ({ path, digest, approved: state === 'approved' })),
  };
}
