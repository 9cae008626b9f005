import { z } from 'zod';
import { Nothing, ProjectId, SessionId } from './common.ts';

export const Conflict = z.object({
  /** One alone conflicts with its base branch. */
  sessions: z.array(SessionId).min(1).max(2),
  files: z.array(z.string()),
});
export type Conflict = z.infer<typeof Conflict>;

export const conflictsApi = {
  /** Looks at the worktrees as they are now: every one of the project's, or only that session's. */
  check: { input: z.object({ projectId: ProjectId, sessionId: SessionId.optional() }), output: z.array(Conflict) },
} as const;

const OfProject = z.object({ projectId: ProjectId, conflicts: z.array(Conflict) });

/** Crystal looks for conflicts by itself only while this has a subscriber. */
export const conflictsTopic = { params: Nothing, state: z.array(OfProject), event: OfProject } as const;
