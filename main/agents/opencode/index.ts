import { parseJson } from '../../lib/text.ts';
import type { Supervisor } from '../../processes/supervisor.ts';
import { acpAgent } from '../acp/index.ts';
import type { Agent, AgentDeps, ToolServer } from '../agent.ts';
import { askProgram, type Installation } from '../program/installation.ts';
import { Fields } from '../reading.ts';

/**
 * OpenCode allows everything that the user has said nothing about. This makes it ask instead. The last rule that
 * matches wins, so the user's own are repeated after ours, under a name that matches the same tool and sorts last.
 */
function askingPermissions(given: unknown, { name, asked }: ToolServer): Record<string, unknown> {
  const own = typeof given === 'string' ? { '*': given } : Fields.parse(given);
  const rulesOf = (rules: unknown): object => (typeof rules === 'string' ? { '*': rules } : Fields.parse(rules));
  const asking = ['edit', 'bash', 'webfetch', ...asked.map((tool) => `${name}_${tool}`)].map((tool) => [
    `${tool}*`,
    { '*': 'ask', ...rulesOf(own['*']), ...rulesOf(own[tool]) },
  ]);
  return Object.fromEntries(asking);
}

async function prepare(
  supervisor: Supervisor,
  installation: Installation,
  cwd: string,
  tools: ToolServer,
): Promise<Installation> {
  const { stdout } = await askProgram(supervisor, installation, ['debug', 'config'], cwd);
  const { env } = installation;
  const asking = askingPermissions(Fields.parse(parseJson(stdout)).permission, tools);
  const permission = { ...Fields.parse(parseJson(env.OPENCODE_PERMISSION ?? null)), ...asking };
  return { ...installation, env: { ...env, OPENCODE_PERMISSION: JSON.stringify(permission) } };
}

export const opencodeAgent = (deps: AgentDeps): Agent =>
  acpAgent(
    {
      id: 'opencode',
      label: 'OpenCode',
      program: {
        name: 'OpenCode',
        command: 'opencode',
        usualPlace: '~/.opencode/bin/opencode',
        npmPackage: 'opencode-ai',
        // Its rules for permissions took their present form then.
        oldest: '1.1.1',
        logIn: 'Run `opencode auth login` in a terminal',
      },
      args: ['acp'],
      compactPrompt: '/compact',
      trustedProjectFiles: ['opencode.json', 'opencode.jsonc', '.opencode'],
      prepare,
    },
    deps,
  );
