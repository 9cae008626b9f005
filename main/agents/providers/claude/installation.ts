import { z } from 'zod';
import { parseJson } from '../../../base/lib/text.ts';
import { isBefore } from '../../../base/lib/version.ts';
import type { AgentDeps } from '../../common/agent.ts';
import {
  findInstallation,
  type Installation,
  type Program,
  readVersion,
  runProgram,
} from '../../program/installation.ts';
import type { Inspection } from '../../program/status.ts';

export const CLAUDE: Program = {
  name: 'Claude Code',
  command: 'claude',
  installPath: '~/.local/bin/claude',
  npmPackage: '@anthropic-ai/claude-code',
  minVersion: '2.0.0',
  logIn: 'Run `claude` in a terminal and log in, or set an API key in the settings',
};

export async function findClaude(deps: AgentDeps): Promise<Installation> {
  const installation = await findInstallation(CLAUDE, deps);
  if (!installation.apiKey) return installation;
  const { CLAUDE_CODE_OAUTH_TOKEN: _login, ANTHROPIC_AUTH_TOKEN: _token, ...rest } = installation.env;
  return { ...installation, env: { ...rest, ANTHROPIC_API_KEY: installation.apiKey } };
}

const AuthStatus = z.object({ loggedIn: z.boolean() });

export async function inspectClaude(installation: Installation): Promise<Inspection> {
  const version = await readVersion(installation);
  // Before 2.1.41, `claude auth status` does not exist and would be sent to the model as a prompt.
  if (isBefore(version, '2.1.41')) return { version, loggedIn: null };
  const { stdout } = await runProgram(installation, ['auth', 'status']);
  return { version, loggedIn: AuthStatus.safeParse(parseJson(stdout)).data?.loggedIn ?? null };
}
