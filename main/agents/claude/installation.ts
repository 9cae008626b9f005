import { z } from 'zod';
import { Refusal } from '../../../shared/refusal.ts';
import { describeExit, type Exit, exitOf } from '../../lib/child.ts';
import { headline, parseJson } from '../../lib/text.ts';
import type { Env } from '../../processes/environment.ts';
import { findProgram } from '../../processes/find-program.ts';
import type { Supervisor } from '../../processes/supervisor.ts';

export interface ClaudeDeps {
  supervisor: Supervisor;
  environment(): Promise<Env>;
  settings(): Promise<{ executablePath: string; apiKey: string | null }>;
}

/** The user's own CLI, and the environment it runs in. */
export interface Installation {
  path: string;
  env: Env;
}

export const ANSWER_WITHIN_MS = 20_000;

export const LOG_IN = 'Run `claude` in a terminal and log in, or set an API key in the settings';

export async function findInstallation({ environment, settings }: ClaudeDeps): Promise<Installation> {
  const [env, { executablePath, apiKey }] = await Promise.all([environment(), settings()]);
  // Its installer puts it in ~/.local/bin, which not every profile has on PATH.
  const path = executablePath
    ? await findProgram(executablePath, env)
    : ((await findProgram('claude', env)) ?? (await findProgram('~/.local/bin/claude', env)));
  if (!path) {
    const message = executablePath
      ? `Claude Code was not found at ${executablePath}. Correct or clear claudeExecutablePath in the settings.`
      : 'Claude Code was not found on your PATH. Install it with `npm install -g @anthropic-ai/claude-code`, ' +
        'or give its path in the settings (claudeExecutablePath).';
    throw new Refusal('agent_missing', message, { remedy: 'agent-settings' });
  }
  if (!apiKey) return { path, env };
  const { CLAUDE_CODE_OAUTH_TOKEN: _login, ANTHROPIC_AUTH_TOKEN: _token, ...rest } = env;
  return { path, env: { ...rest, ANTHROPIC_API_KEY: apiKey } };
}

export const commandFor = ({ path }: Installation, args: string[]): { command: string; args: string[] } =>
  /\.[cm]?js$/.test(path) ? { command: 'node', args: [path, ...args] } : { command: path, args };

async function ask(
  supervisor: Supervisor,
  installation: Installation,
  words: string[],
): Promise<{ exit: Exit; output: { stdout: string; stderr: string } }> {
  const { env } = installation;
  const { command, args } = commandFor(installation, words);
  const { child, end } = supervisor.spawn(command, args, { cwd: env.HOME ?? '.', env });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      output[name] = (output[name] + text).slice(0, 64_000);
    });
  }
  child.stdin.end();
  const timer = setTimeout(end, ANSWER_WITHIN_MS);
  try {
    return { exit: await exitOf(child), output };
  } finally {
    clearTimeout(timer);
    await end();
  }
}

const AuthStatus = z.object({ loggedIn: z.boolean() });

export async function inspectInstallation(
  supervisor: Supervisor,
  installation: Installation,
): Promise<{ version: string | null; loggedIn: boolean | null; problem: string | null }> {
  const { exit, output } = await ask(supervisor, installation, ['--version']);
  const version = output.stdout.match(/\d+\.\d+\.\d+/)?.[0] ?? null;
  if (exit.code !== 0 || !version) {
    const said = headline(output.stderr || output.stdout, 200);
    const problem = `${installation.path} --version ${describeExit(exit)}${said && ` (${said})`}. Reinstall Claude Code.`;
    return { version: null, loggedIn: null, problem };
  }
  // Before 2.1.41 there is no such command, and its words would be taken for a prompt.
  const knowsAuth = version.localeCompare('2.1.41', 'en', { numeric: true }) >= 0;
  const auth = knowsAuth ? await ask(supervisor, installation, ['auth', 'status']) : null;
  const loggedIn = AuthStatus.safeParse(parseJson(auth?.output.stdout ?? null)).data?.loggedIn ?? null;
  return { version, loggedIn, problem: loggedIn === false ? `Claude Code is not logged in. ${LOG_IN}.` : null };
}
