import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AgentDeps, AgentHooks } from '../agent.ts';

export const codexHooks = ({ environment }: AgentDeps): AgentHooks => ({
  async file() {
    const env = await environment();
    return join(env.CODEX_HOME || join(env.HOME || homedir(), '.codex'), 'hooks.json');
  },
  events: {
    SessionStart: 'start',
    UserPromptSubmit: 'prompt',
    PostToolUse: 'activity',
    PermissionRequest: 'waiting',
    Stop: 'stop',
    Interrupt: 'stop',
    SessionEnd: 'end',
  },
  second: 1,
  lastStep: 'Codex runs a new hook only once you trust it, under `/hooks` in Codex.',
});
