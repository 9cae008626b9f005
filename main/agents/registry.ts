import { Refusal } from '../../shared/refusal.ts';
import type { Agent } from './agent.ts';

/** The agents that Crystal can run. The first is the default. */
export class Agents {
  readonly all: [Agent, ...Agent[]];

  constructor(all: [Agent, ...Agent[]]) {
    this.all = all;
  }

  /** No id means the default. */
  find(id: string | null | undefined): Agent | undefined {
    return id ? this.all.find((agent) => agent.id === id) : this.all[0];
  }

  get(id: string | null | undefined): Agent {
    const agent = this.find(id);
    if (agent) return agent;
    const known = this.all.map((each) => each.id).join(', ');
    throw new Refusal('unknown_agent', `There is no agent named "${id}". Choose one of: ${known}.`);
  }
}
