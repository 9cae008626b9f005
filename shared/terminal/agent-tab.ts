/** The key of the tab that holds the agent's own interface. */
export const AGENT_TAB = 'agent';
