import { z } from 'zod';
import { Line, Path, ProjectId, SessionId } from './common.ts';

export const ChangedFile = z.object({
  path: z.string(),
  /** Where a renamed file was. */
  oldPath: z.string().nullable(),
  status: z.enum(['added', 'modified', 'deleted', 'renamed']),
  additions: z.int(),
  deletions: z.int(),
  binary: z.boolean(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

const ObjectId = z.string().regex(/^[0-9a-f]{40,64}$/);

/** Two fixed states of the files, so that patches match their list even while the agent edits on. */
export const Range = z.object({ from: ObjectId, to: ObjectId });
export type Range = z.infer<typeof Range>;

export const Changes = z.object({
  /** Null when there is nothing to compare yet. */
  range: Range.nullable(),
  files: z.array(ChangedFile),
  /** The totals count every file, also those past the limit on `files`. */
  fileCount: z.int(),
  additions: z.int(),
  deletions: z.int(),
});
export type Changes = z.infer<typeof Changes>;

export const changesApi = {
  /** One turn's changes, or all of the session's work, committed or not. */
  list: { input: z.object({ sessionId: SessionId, turn: z.int().optional() }), output: Changes },
  /** A unified diff of one file, or of all. A file's is cut at `filePatchBytes` unless `large` is set. */
  patch: {
    input: z.object({
      sessionId: SessionId,
      range: Range,
      file: z.object({ path: Path, oldPath: Path.nullable() }).optional(),
      large: z.boolean().default(false),
    }),
    output: z.object({ patch: z.string(), truncated: z.boolean() }),
  },
} as const;

export const filesApi = {
  /** Paths for @-mentions, best first: from the session's worktree, or else the project's checkout. */
  search: {
    input: z.object({ projectId: ProjectId, sessionId: SessionId.optional(), query: Line }),
    output: z.array(z.string()),
  },
} as const;
