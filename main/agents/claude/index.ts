import type { AgentOptions, AgentStatus } from '../../../shared/api/agents.ts';
import { messageOf } from '../../../shared/refusal.ts';
import type { Agent } from '../agent.ts';
import { connect } from './connect.ts';
import { crashOf } from './failures.ts';
import { ANSWER_WITHIN_MS, type ClaudeDeps, findInstallation, inspectInstallation } from './installation.ts';
import { openClaudeInterface } from './own-interface.ts';
import { startClaude } from './process.ts';
import { readClaudeMessage } from './read.ts';

const IDENTITY = {
  agent: 'claude',
  label: 'Claude',
  abilities: { images: true, plan: true, compact: true, steer: false, rewind: true, ownInterface: true },
};

/** Starts Claude only to ask what it offers in this folder. No conversation is saved and no hook is run. */
async function listOptions(deps: ClaudeDeps, cwd: string): Promise<AgentOptions> {
  const options = { cwd, persistSession: false, strictMcpConfig: true, settings: { disableAllHooks: true } };
  const connection = await connect(deps.supervisor, await findInstallation(deps), options);
  const timer = setTimeout(connection.end, ANSWER_WITHIN_MS);
  try {
    const { models, commands } = await connection.query.initializationResult();
    return {
      models: models.map(({ value, displayName, description, supportedEffortLevels }) => ({
        id: value === 'default' ? null : value,
        label: displayName,
        description,
        efforts: supportedEffortLevels ?? [],
      })),
      commands: commands
        .filter(({ name }) => !name.startsWith('_'))
        .map(({ name, description, argumentHint }) => ({ name, description, argumentHint: argumentHint ?? '' })),
    };
  } catch (error) {
    await connection.end();
    throw crashOf(await connection.exit, connection.stderr(), error);
  } finally {
    clearTimeout(timer);
    void connection.end();
  }
}

async function readStatus(deps: ClaudeDeps): Promise<AgentStatus> {
  try {
    const installation = await findInstallation(deps);
    const found = await inspectInstallation(deps.supervisor, installation);
    return { ...IDENTITY, installed: true, path: installation.path, ...found };
  } catch (error) {
    return { ...IDENTITY, installed: false, path: null, version: null, loggedIn: null, problem: messageOf(error) };
  }
}

export const claudeAgent = (deps: ClaudeDeps): Agent => ({
  id: IDENTITY.agent,
  label: IDENTITY.label,
  abilities: IDENTITY.abilities,
  compactPrompt: '/compact',
  trustedProjectFiles: ['.claude/settings.json', '.claude/settings.local.json', '.mcp.json'],
  nativeIdColumn: 'claude_session_id',
  status: () => readStatus(deps),
  options: (cwd) => listOptions(deps, cwd),
  start: (launch, listener) => startClaude(deps, launch, listener),
  openInterface: (launch) => openClaudeInterface(deps, launch),
  read: readClaudeMessage,
});
