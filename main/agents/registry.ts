import type { AgentOptions, AgentStatus } from '../../shared/api/agents.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Agent } from './agent.ts';

/** Asking starts the agent, so an answer serves for a while. */
const OPTIONS_LAST_MS = 5 * 60_000;

/** The agents that Crystal can run. The first is the default. */
export class Agents {
  readonly all: [Agent, ...Agent[]];
  readonly #asked = new Map<string, { at: number; options: Promise<AgentOptions> }>();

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

  /** Looks afresh, and forgets what each agent offered. */
  statuses(): Promise<AgentStatus[]> {
    this.#asked.clear();
    return Promise.all(this.all.map((agent) => agent.status()));
  }

  options(agent: Agent, folder: string): Promise<AgentOptions> {
    const key = `${agent.id} ${folder}`;
    const known = this.#asked.get(key);
    if (known && Date.now() - known.at < OPTIONS_LAST_MS) return known.options;
    const options = agent.options(folder);
    this.#asked.set(key, { at: Date.now(), options });
    options.catch(() => this.#asked.delete(key));
    return options;
  }

  /** An agent may pass over a level it does not know in silence. One that cannot be asked fails in its turn instead. */
  async checkEffort(agent: Agent, folder: string, effort: string | null | undefined): Promise<void> {
    const options = effort ? await this.options(agent, folder).catch(() => null) : null;
    const levels = [...new Set(options?.models.flatMap((model) => model.efforts))];
    if (!effort || !options || levels.includes(effort)) return;
    const choice = levels.length > 0 ? `Choose one of: ${levels.join(', ')}.` : 'Leave it out.';
    throw new Refusal('unknown_effort', `${agent.label} has no effort level "${effort}". ${choice}`);
  }
}
