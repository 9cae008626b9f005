import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AgentDeps, AgentHooks } from '../agent.ts';

export const geminiHooks = ({ environment }: AgentDeps): AgentHooks => ({
  async file() {
    const env = await environment();
    return join(env.GEMINI_CLI_HOME || env.HOME || homedir(), '.gemini', 'settings.json');
  },
  events: {
    SessionStart: 'start',
    BeforeAgent: 'prompt',
    AfterTool: 'activity',
    Notification: 'waiting',
    AfterAgent: 'stop',
    SessionEnd: 'end',
  },
  second: 1000,
});
