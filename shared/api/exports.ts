import { z } from 'zod';
import { SessionId } from './common.ts';

export const ExportFormat = z.enum(['markdown', 'json']);
export type ExportFormat = z.infer<typeof ExportFormat>;

/** Where the last piece ended. A client only hands it back. */
export const ExportCursor = z.object({
  stage: z.enum(['turns', 'items']),
  after: z.int(),
  /** Its list has no member yet. */
  empty: z.boolean(),
});
export type ExportCursor = z.infer<typeof ExportCursor>;

export const exportsApi = {
  /** A session as one document, a piece at a time. Ask again with `next` until that is null, and join the texts. */
  piece: {
    input: z.object({ sessionId: SessionId, format: ExportFormat, from: ExportCursor.optional() }),
    output: z.object({ text: z.string(), next: ExportCursor.nullable() }),
  },
} as const;
