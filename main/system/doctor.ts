import type { Check } from '../../shared/api/system.ts';
import { messageOf } from '../../shared/refusal.ts';
import type { Agent } from '../agents/agent.ts';
import type { Agents } from '../agents/registry.ts';
import type { Database } from '../db/database.ts';
import { gitVersion } from '../git/repository.ts';
import type { Git } from '../git/runner.ts';
import { checkGh } from '../github/login.ts';
import type { Env } from '../processes/environment.ts';
import type { Supervisor } from '../processes/supervisor.ts';
import type { SettingsStore } from '../settings/store.ts';
import { findShell } from '../terminals/find-shell.ts';
import { loadPty } from '../terminals/pty.ts';
import { findTmux } from '../terminals/tmux/server.ts';

export interface DoctorDeps {
  db: Database;
  git: Git;
  agents: Agents;
  settings: SettingsStore;
  supervisor: Supervisor;
  environment(): Promise<Env>;
}

type Finding = Omit<Check, 'name'>;

const OLDEST_GIT = '2.39';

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

async function checkShell({ supervisor, settings, environment }: DoctorDeps): Promise<Finding> {
  await loadPty(supervisor);
  const { command } = await findShell(settings.get().terminal.shell, await environment());
  return { ok: true, detail: `Terminals run ${command}` };
}

async function checkTmux({ settings, environment }: DoctorDeps): Promise<Finding> {
  const wanted = settings.get().terminal.tmux;
  const found = await findTmux(await environment()).catch((error) => (wanted ? Promise.reject(error) : null));
  if (!found) return { ok: true, detail: 'None to use. It is needed only for shells that outlive Crystal.' };
  return { ok: true, detail: `tmux ${found.version} at ${found.path}${wanted ? '' : '; terminal.tmux is off'}` };
}

export async function examine(deps: DoctorDeps): Promise<{ ok: boolean; checks: Check[] }> {
  const { db, git, agents, settings } = deps;
  const check = async (name: string, finding: Promise<Finding>): Promise<Check> => ({
    name,
    ...(await finding.catch((error) => ({ ok: false, detail: messageOf(error) }))),
  });
  const checks = await Promise.all([
    check('git', checkGit(git)),
    ...agents.all.map((agent) => check(agent.id, checkAgent(agent))),
    check('database', checkDatabase(db)),
    check('secrets', checkSecrets(settings)),
    check('shell', checkShell(deps)),
    check('tmux', checkTmux(deps)),
    check('gh', checkGh(deps)),
  ]);
  return { ok: checks.every((each) => each.ok), checks };
}
