import { z } from 'zod';
import { Done, Nothing, Time } from './common.ts';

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

export const importsApi = {
  /** Oldest first. There is another each time the earlier app has added to the data. */
  list: { input: Nothing, output: z.array(ImportReport.extend({ seen: z.boolean() })) },
  markSeen: { input: Nothing, output: Done },
} as const;
