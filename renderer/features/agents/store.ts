import { useEffect } from 'react';
import { createStore, useStore } from 'zustand';
import type { AgentOptions, AgentStatus } from '../../../shared/api/agents.ts';
import { perComputer, useComputer, useConnected } from '../../app/client/computer.ts';
import { capitalised } from '../../ui/format.ts';

interface AgentsState {
  agents: AgentStatus[] | null;
  checking: boolean;
  /** By agent and project. */
  options: Record<string, AgentOptions>;
}

/** Asking runs the agents, so answers are kept, and renewed only when there is a reason. */
export const agentsOf = perComputer((computer) => {
  const store = createStore<AgentsState>(() => ({ agents: null, checking: false, options: {} }));
  const asked = new Set<string>();
  let checks = 0;

  async function check(): Promise<void> {
    const mine = ++checks;
    store.setState({ checking: true });
    const agents = await computer.call('agents.list', {}).catch(() => store.getState().agents);
    if (mine === checks) store.setState({ agents, checking: false });
  }

  async function loadOptions(agent: string, projectId: number, { again = false } = {}): Promise<void> {
    const key = `${agent} ${projectId}`;
    if (asked.has(key) && !again) return;
    asked.add(key);
    try {
      const loaded = await computer.call('agents.options', { agent, projectId });
      store.setState(({ options }) => ({ options: { ...options, [key]: loaded } }));
    } catch {
      // An agent that cannot list its models cannot run either, and its status says why.
      asked.delete(key);
    }
  }

  void check();
  computer.status.subscribe((status) => status === 'connected' && check());
  computer.settings.subscribe((now, before) => {
    const keys = ['claudeExecutablePath', 'anthropicApiKey'] as const;
    if (keys.some((key) => now[key] !== before[key])) void check();
  });
  return { store, check, loadOptions };
});

export function useAgents(): { agents: AgentStatus[] | null; checking: boolean; check(): void } {
  const { store, check } = agentsOf(useComputer());
  return {
    agents: useStore(store, (state) => state.agents),
    checking: useStore(store, (state) => state.checking),
    check,
  };
}

export function useAgent(id: string): AgentStatus | undefined {
  return useStore(agentsOf(useComputer()).store, ({ agents }) => agents?.find(({ agent }) => agent === id));
}

export const useAgentLabel = (id: string): string => useAgent(id)?.label ?? capitalised(id);

export function useAgentOptions(agent: string, projectId: number): AgentOptions | undefined {
  const { store, loadOptions } = agentsOf(useComputer());
  const connected = useConnected();
  const installed = useAgent(agent)?.installed;
  useEffect(() => {
    if (connected && installed) void loadOptions(agent, projectId);
  }, [loadOptions, agent, projectId, connected, installed]);
  return useStore(store, ({ options }) => options[`${agent} ${projectId}`]);
}

/** The agent of a new session, while there is only one. */
export const defaultAgent = 'claude';
