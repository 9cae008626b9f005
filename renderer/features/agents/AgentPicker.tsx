import type { ReactNode } from 'react';
import { type Choice, Picker } from '../../ui/Menu.tsx';
import { useAgentLabel, useAgents } from './store.ts';

/** The agents and profiles that are installed. */
export const useAgentChoices = (): Choice<string>[] =>
  (useAgents().agents ?? []).filter(({ installed }) => installed).map(({ agent, label }) => ({ value: agent, label }));

export function AgentPicker({ value, onChange }: { value: string; onChange(id: string): void }): ReactNode {
  return (
    <Picker label="Agent" text={useAgentLabel(value)} value={value} choices={useAgentChoices()} onChange={onChange} />
  );
}
