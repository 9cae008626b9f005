import { z } from 'zod';
import { Nothing, SessionId, Time } from './common.ts';
import { Loss, Session } from './sessions.ts';

/** What the list of archived sessions shows of one. */
export const Archived = Session.pick({
  id: true,
  name: true,
  projectId: true,
  folderId: true,
  branch: true,
  inMainCheckout: true,
  additions: true,
  deletions: true,
}).extend({ archivedAt: Time });
export type Archived = z.infer<typeof Archived>;

export const archiveApi = {
  /** The commits that `sessions.loss` counts for none of them, since each is safe on another's branch until all go. */
  sharedLoss: { input: z.object({ ids: z.array(SessionId) }), output: Loss.pick({ commits: true, commitCount: true }) },
} as const;

export const archiveTopic = {
  params: Nothing,
  /** The latest first. */
  state: z.array(Archived),
  event: z.discriminatedUnion('type', [
    z.object({ type: z.literal('archived'), session: Archived }),
    /** It is not archived, or has been deleted. */
    z.object({ type: z.literal('absent'), id: SessionId }),
  ]),
} as const;
