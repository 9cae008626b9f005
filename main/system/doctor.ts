import type { Check } from '../../shared/api/system.ts';
import { messageOf } from '../../shared/refusal.ts';
import type { Agent } from '../agents/agent.ts';
import type { Agents } from '../agents/registry.ts';
import type { Database } from '../db/database.ts';
import { gitVersion } from '../git/repository.ts';
import type { Git } from '../git/runner.ts';
import type { SettingsStore } from '../settings/store.ts';

export interface DoctorDeps {
  db: Database;
  git: Git;
  agents: Agents;
  settings: SettingsStore;
}

type Finding = Omit<Check, 'name'>;

const OLDEST_GIT = '2.38';

async function checkGit(git: Git): Promise<Finding> {
  const version = await gitVersion(git);
  if (version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) >= 0) return { ok: true, detail: `git ${version}` };
  return { ok: false, detail: `git ${version} is too old. Install ${OLDEST_GIT} or newer.` };
}

async function checkAgent(agent: Agent): Promise<Finding> {
  const { problem, version, path } = await agent.status();
  return { ok: problem === null, detail: problem ?? `${agent.label} ${version} at ${path}` };
}

async function checkDatabase(db: Database): Promise<Finding> {
  const sql =
    'SELECT (SELECT max(version) FROM schema_migrations) AS format, (SELECT count(*) FROM sessions) AS sessions';
  const found = await db.read((reader) => reader.get<{ format: number; sessions: number }>(sql));
  return { ok: true, detail: `It opens. Format ${found?.format}; sessions: ${found?.sessions}.` };
}

async function checkSecrets(settings: SettingsStore): Promise<Finding> {
  await settings.secret('anthropicApiKey');
  return { ok: true, detail: (await settings.secretStorage()).detail };
}

export async function examine({ db, git, agents, settings }: DoctorDeps): Promise<{ ok: boolean; checks: Check[] }> {
  const check = async (name: string, finding: Promise<Finding>): Promise<Check> => ({
    name,
    ...(await finding.catch((error) => ({ ok: false, detail: messageOf(error) }))),
  });
  const checks = await Promise.all([
    check('git', checkGit(git)),
    ...agents.all.map((agent) => check(agent.id, checkAgent(agent))),
    check('database', checkDatabase(db)),
    check('secrets', checkSecrets(settings)),
  ]);
  return { ok: checks.every((each) => each.ok), checks };
}
