import { z } from 'zod';
import { AgentId } from './agents.ts';
import { Done, Nothing, Path, SessionId, Time } from './common.ts';
import { Session } from './sessions.ts';

/** A repository with conversations that Crystal does not have yet. */
export const FoundRepository = z.object({
  path: z.string(),
  name: z.string(),
  isProject: z.boolean(),
  conversations: z.int(),
  /** The labels of the agents that had them. */
  agents: z.array(z.string()),
  lastAt: Time,
});
export type FoundRepository = z.infer<typeof FoundRepository>;

export const Imported = z.object({
  imported: z.int(),
  /** Sessions from an earlier import whose logs have grown. */
  updated: z.int(),
  /** Repositories that are not projects, whose conversations were therefore left. */
  offered: z.array(FoundRepository),
  /** Logs that could not be read, each with the reason, and what adding a project warned of. */
  warnings: z.array(z.string()),
});
export type Imported = z.infer<typeof Imported>;

export const headlessApi = {
  /** Goes on with an outside conversation in Crystal, in the same folder. `force` does so in the middle of its turn. */
  adopt: { input: z.object({ id: SessionId, force: z.boolean().default(false) }), output: Session, userOnly: true },
  /** Looks through the agents' own logs, and changes nothing. The latest comes first. */
  find: { input: z.object({ agent: AgentId.optional() }), output: z.array(FoundRepository) },
  /** Brings past conversations into the archive: those of all projects, or of `repositories`, which become projects. */
  import: {
    input: z.object({ jobId: z.uuid(), agent: AgentId.optional(), repositories: z.array(Path).optional() }),
    output: Imported,
  },
  /** Stops offering a repository. Adding it later still brings its sessions in. */
  decline: { input: z.object({ path: Path }), output: Done },
} as const;

/** Repositories that are not projects, in which an agent has been started. Each event is the whole list. */
export const offersTopic = {
  params: Nothing,
  state: z.array(FoundRepository),
  event: z.array(FoundRepository),
} as const;
