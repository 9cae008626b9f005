import { z } from 'zod';
import { Line, ProjectId } from './common.ts';
import { Profile } from './profiles.ts';

/** Such as `claude`, or `claude:work` for a profile of it. */
export const AgentId = Line.min(1);

export const AgentAbilities = z.object({
  images: z.boolean(),
  plan: z.boolean(),
  compact: z.boolean(),
  /** It takes a message in the middle of a turn. */
  steer: z.boolean(),
  /** It can go on from an earlier turn. One that cannot starts a new conversation, and is told what was said. */
  rewind: z.boolean(),
  /** Its terminal interface can take over the conversation. */
  ownInterface: z.boolean(),
});
export type AgentAbilities = z.infer<typeof AgentAbilities>;

export const AgentStatus = z.object({
  agent: z.string(),
  /** As in "Claude wants to run a command". */
  label: z.string(),
  abilities: AgentAbilities,
  installed: z.boolean(),
  path: z.string().nullable(),
  version: z.string().nullable(),
  /** Null when the agent does not say. */
  loggedIn: z.boolean().nullable(),
  /** Why it cannot run, and what to do about it. */
  problem: z.string().nullable(),
});
export type AgentStatus = z.infer<typeof AgentStatus>;

export const AgentOptions = z.object({
  /** The model whose id is null is the agent's own default. */
  models: z.array(
    z.object({ id: z.string().nullable(), label: z.string(), description: z.string(), efforts: z.array(z.string()) }),
  ),
  /** Slash commands, without the slash. They are sent as ordinary prompts. */
  commands: z.array(z.object({ name: z.string(), description: z.string(), argumentHint: z.string() })),
});
export type AgentOptions = z.infer<typeof AgentOptions>;

export const agentsApi = {
  /** All, or the one named. Each is run briefly; with `run` false it is only looked for, and has no version or login. */
  list: {
    input: z.object({ agent: AgentId.optional(), run: z.boolean().default(true) }),
    output: z.array(AgentStatus),
  },
  /** Adds a profile, or replaces the one of that name. */
  save: { input: Profile, output: z.null(), userOnly: true },
  remove: { input: z.object({ agent: AgentId }), output: z.null(), userOnly: true },
  options: { input: z.object({ agent: AgentId, projectId: ProjectId }), output: AgentOptions },
} as const;
