import { tmpdir } from 'node:os';
import { AppError } from '../../../shared/errors.ts';
import { limits } from '../../../shared/limits.ts';
import { describeExit, type Exit, exitOf } from '../../base/lib/child.ts';
import { headline } from '../../base/lib/text.ts';
import { isBefore } from '../../base/lib/version.ts';
import type { Env } from '../../base/processes/environment.ts';
import { findProgram } from '../../base/processes/find-program.ts';
import type { AgentDeps } from '../common/agent.ts';

/** An agent's command-line program. */
export interface Program {
  /** The product name, for messages. */
  name: string;
  command: string;
  /** Where the program's installer puts it. That folder is not always on PATH. */
  installPath?: string;
  npmPackage?: string;
  /** The oldest version that supports everything that Crystal uses. */
  minVersion?: string;
  /** How to log in, as a sentence without its full stop. */
  logIn: string;
}

/** The user's installed copy of a program, and the environment that it runs in. */
export interface Installation {
  program: Program;
  path: string;
  env: Env;
  apiKey: string | null;
  /** Starts the program's processes, and makes sure that they end. */
  supervisor: AgentDeps['supervisor'];
  room: AgentDeps['room'];
}

export async function findInstallation(program: Program, deps: AgentDeps): Promise<Installation> {
  const { name, command, installPath, npmPackage } = program;
  const [env, { executablePath, apiKey }] = await Promise.all([deps.environment(), deps.settings()]);
  for (const candidate of executablePath ? [executablePath] : [command, installPath]) {
    const path = candidate && (await findProgram(candidate, env));
    if (path) return { program, path, env, apiKey, supervisor: deps.supervisor, room: deps.room };
  }
  const install = npmPackage ? `Install it with \`npm install -g ${npmPackage}\`` : `Install \`${command}\``;
  const message = executablePath
    ? `${name} was not found at ${executablePath}. Correct or clear its path in the settings.`
    : `${name} was not found on your PATH. ${install}, or give its path in the settings.`;
  throw new AppError('agent_missing', message, { remedy: 'agent-settings' });
}

export const commandFor = ({ path }: Installation, args: string[]): { command: string; args: string[] } =>
  /\.[cm]?js$/.test(path) ? { command: 'node', args: [path, ...args] } : { command: path, args };

const KEPT_OUTPUT_CHARS = 4_000_000;

/** Runs the program to its end or to a timeout, and returns its output. */
export async function runProgram(
  installation: Installation,
  words: string[],
  cwd = installation.env.HOME ?? tmpdir(),
): Promise<{ exit: Exit; stdout: string; stderr: string }> {
  const { command, args } = commandFor(installation, words);
  const { child, end } = installation.supervisor.spawn(command, args, { cwd, env: installation.env });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      if (output[name].length < KEPT_OUTPUT_CHARS) output[name] += text;
    });
  }
  child.stdin.end();
  const timer = setTimeout(end, limits.agentAnswerMs);
  try {
    const exit = await exitOf(child);
    return { exit, ...output };
  } finally {
    clearTimeout(timer);
    await end();
  }
}

export const versionIn = (text: string): string | null => text.match(/\d+\.\d+\.\d+/)?.[0] ?? null;

export function tooOld({ name, minVersion, npmPackage }: Program, version: string | null): AppError | null {
  if (!minVersion || !version || !isBefore(version, minVersion)) return null;
  const update = `Update it with \`npm install -g ${npmPackage}@latest\`.`;
  const message = `${name} ${version} is too old: Crystal needs ${minVersion} or later. ${update}`;
  return new AppError('agent_too_old', message, { remedy: 'agent-settings' });
}

export async function readVersion(installation: Installation): Promise<string> {
  const { exit, stdout, stderr } = await runProgram(installation, ['--version']);
  const version = exit.code === 0 && versionIn(stdout);
  if (version) return version;
  const { path, program } = installation;
  const output = headline(stderr || stdout, 200);
  const message = `${path} --version ${describeExit(exit)}${output && ` (${output})`}. Reinstall ${program.name}.`;
  throw new AppError('agent_crashed', message, { remedy: 'agent-settings' });
}
