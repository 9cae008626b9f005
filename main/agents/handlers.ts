import type { AgentOptions, agentsApi } from '../../shared/api/agents.ts';
import type { Handlers } from '../api/handlers.ts';
import type { Agents } from './registry.ts';

/** Asking starts the agent, so an answer serves for a while. */
const OPTIONS_LAST_MS = 5 * 60_000;

export function agentHandlers(
  agents: Agents,
  folderOf: (projectId: number) => Promise<string>,
): Handlers<typeof agentsApi> {
  const asked = new Map<string, { at: number; options: Promise<AgentOptions> }>();
  return {
    list() {
      asked.clear();
      return Promise.all(agents.all.map((agent) => agent.status()));
    },

    async options({ agent, projectId }) {
      const folder = await folderOf(projectId);
      const key = `${agent} ${folder}`;
      const known = asked.get(key);
      if (known && Date.now() - known.at < OPTIONS_LAST_MS) return known.options;
      const options = agents.get(agent).options(folder);
      asked.set(key, { at: Date.now(), options });
      options.catch(() => asked.delete(key));
      return options;
    },
  };
}
