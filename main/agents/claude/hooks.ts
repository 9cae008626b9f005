import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AgentDeps, AgentHooks } from '../agent.ts';

export const claudeHooks = ({ environment }: AgentDeps): AgentHooks => ({
  async file() {
    const env = await environment();
    return join(env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude'), 'settings.json');
  },
  events: {
    SessionStart: 'start',
    UserPromptSubmit: 'prompt',
    PostToolUse: 'activity',
    PermissionRequest: 'waiting',
    Stop: 'stop',
    StopFailure: 'stop',
    SessionEnd: 'end',
  },
  second: 1,
});
