import { z } from 'zod';
import { limits } from '../limits.ts';
import { Line, Path, ProjectId, SessionId } from './common.ts';

/** Names a file's bytes. Null is a file that is not there. */
const FileVersion = z.string().max(100).nullable();

export const OpenedFile = z.discriminatedUnion('kind', [
  /** Lines end in `\n` and there is no byte order mark, whatever the file has. */
  z.object({ kind: z.literal('text'), text: z.string(), version: z.string() }),
  z.object({ kind: z.enum(['binary', 'not-utf8', 'too-large']), size: z.int() }),
  z.object({ kind: z.literal('missing') }),
]);
export type OpenedFile = z.infer<typeof OpenedFile>;

const inWorktree = z.object({ sessionId: SessionId, path: Path });

export const filesApi = {
  /** Paths, best first: from the session's worktree, or else the project's checkout. */
  search: {
    input: z.object({ projectId: ProjectId, sessionId: SessionId.optional(), query: Line }),
    output: z.array(z.string()),
  },
  /** The file that a mention such as `total.ts` means. Null when there is none, or more than one. */
  find: { input: inWorktree, output: z.string().nullable() },
  read: { input: inWorktree, output: OpenedFile },
  /** Refused unless the file is still `version`. Its line ends, byte order mark and mode are kept. */
  save: {
    input: inWorktree.extend({ text: z.string().max(limits.editorBytes * 2), version: FileVersion }),
    output: z.object({ version: z.string() }),
  },
} as const;
