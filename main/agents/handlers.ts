import type { agentsApi } from '../../shared/api/agents.ts';
import type { Handlers } from '../api/handlers.ts';
import type { Agents } from './registry.ts';

export const agentHandlers = (
  agents: Agents,
  folderOf: (projectId: number) => Promise<string>,
): Handlers<typeof agentsApi> => ({
  list: () => agents.statuses(),
  options: async ({ agent, projectId }) => agents.options(agents.get(agent), await folderOf(projectId)),
});
