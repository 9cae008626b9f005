import { z } from 'zod';
import { Done, Nothing, SessionId, Time } from './common.ts';

/** What opening the earlier app's data brought in. */
export const ImportReport = z.object({
  at: Time,
  /** Of the data as the earlier app left it. */
  backup: z.string(),
  projects: z.int(),
  sessions: z.int(),
  turns: z.int(),
  /** What was amiss, or works differently now, and what was done about it. */
  notes: z.array(z.string()),
});
export type ImportReport = z.infer<typeof ImportReport>;

/** The patch that the earlier app stored for a turn. */
export const RecordedDiff = z.object({
  files: z.array(
    z.object({
      path: z.string(),
      status: z.enum(['added', 'modified', 'deleted']),
      additions: z.int(),
      deletions: z.int(),
    }),
  ),
  patch: z.string(),
  additions: z.int(),
  deletions: z.int(),
});
export type RecordedDiff = z.infer<typeof RecordedDiff>;

export const importsApi = {
  /** Oldest first. There is another each time the earlier app has added to the data. */
  list: { input: Nothing, output: z.array(ImportReport.extend({ seen: z.boolean() })) },
  markSeen: { input: Nothing, output: Done },
  /** Null for a turn that changed nothing, or whose changes git can show. */
  recordedDiff: { input: z.object({ sessionId: SessionId, turn: z.int() }), output: RecordedDiff.nullable() },
} as const;
