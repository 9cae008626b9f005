import { z } from 'zod';
import { limits } from '../limits.ts';
import { BySession, Done, Line, LongText, Path, SessionId, Time } from './common.ts';

export const ChangedFile = z.object({
  path: z.string(),
  oldPath: z.string().nullable(),
  status: z.enum(['added', 'modified', 'deleted', 'renamed']),
  additions: z.int(),
  deletions: z.int(),
  binary: z.boolean(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

export const ObjectId = z.string().regex(/^[0-9a-f]{40,64}$/);

/** Two commit or tree ids. They are fixed, so patches match the file list even while the agent keeps editing. */
export const Range = z.object({ from: ObjectId, to: ObjectId });
export type Range = z.infer<typeof Range>;

/** A file's blob id and git mode. */
const Version = z.object({ id: ObjectId, mode: z.string().regex(/^\d{6}$/) });
export type Version = z.infer<typeof Version>;

const SizedVersion = Version.extend({ size: z.int() });

export const ReviewFile = ChangedFile.extend({
  before: SizedVersion.nullable(),
  after: SizedVersion.nullable(),
  generated: z.boolean(),
  viewed: z.boolean(),
});
export type ReviewFile = z.infer<typeof ReviewFile>;

/** A file's change, as the user saw it in the review. */
const SeenFile = z.object({
  path: Path,
  oldPath: Path.nullable(),
  before: Version.nullable(),
  after: Version.nullable(),
});
export type SeenFile = z.infer<typeof SeenFile>;

export const Scope = z.discriminatedUnion('kind', [
  /** All of the session's work, committed or not. */
  z.object({ kind: z.literal('all') }),
  z.object({ kind: z.literal('uncommitted') }),
  /** The changes since the last `changes.markSeen`. */
  z.object({ kind: z.literal('unseen') }),
  /** The changes since the user approved the work. */
  z.object({ kind: z.literal('unapproved') }),
  /** Turns of `conversationId`, which by default is the worktree's first conversation. */
  z.object({ kind: z.literal('turns'), first: z.int(), last: z.int(), conversationId: SessionId.optional() }),
  z.object({ kind: z.literal('commit'), commit: Line.min(1) }),
  /** The difference from another session's files to this session's. */
  z.object({ kind: z.literal('against'), sessionId: SessionId }),
]);
export type Scope = z.infer<typeof Scope>;

/** A new file or nested repository that Crystal's commits, merges and pushes leave out until the user includes it. */
export const HeldFile = z.object({
  path: z.string(),
  reason: z.enum(['secret', 'large', 'repository']),
  detail: z.string(),
  /** True when a commit on the session's branch already contains the file. */
  committed: z.boolean(),
});
export type HeldFile = z.infer<typeof HeldFile>;

export const Changes = z.object({
  /** Null when there is nothing to compare yet. */
  range: Range.nullable(),
  /** The range of all the session's work, for `markSeen`. Null when the scope may omit an unseen change. */
  whole: Range.nullable(),
  files: z.array(ReviewFile),
  /** The totals count every file, even when `files` is truncated. */
  fileCount: z.int(),
  additions: z.int(),
  deletions: z.int(),
  /** Empty for a turn, a commit or a comparison with another session. */
  heldBack: z.array(HeldFile),
});
export type Changes = z.infer<typeof Changes>;

export const Commit = z.object({ id: ObjectId, subject: z.string(), author: z.string(), at: Time, merge: z.boolean() });
export type Commit = z.infer<typeof Commit>;

/** `count` lines from the 1-based line `start`. A count of 0 is the position just before `start`. */
const Lines = z.object({ start: z.int().min(1), count: z.int().min(0) });

/** Lines of the old file, and the lines of the new file that replaced them. */
const Edit = z.object({ before: Lines, after: Lines });
export type Edit = z.infer<typeof Edit>;

const ignoreWhitespace = z.boolean().default(false);
const Patch = z.object({ patch: z.string(), truncated: z.boolean() });

export const changesApi = {
  list: { input: BySession.extend({ scope: Scope.default({ kind: 'all' }), ignoreWhitespace }), output: Changes },
  /** The first few files of all the session's work. It is quick, because it counts no other file's lines. */
  firstFiles: { input: BySession, output: Changes.pick({ range: true, files: true }) },
  /** Returns a unified diff of every file, truncated at `limits.patchBytes`. */
  patch: {
    input: BySession.extend({
      range: Range,
      ignoreWhitespace,
      /** Goes before each path. */
      prefix: z.string().max(300).default(''),
    }),
    output: Patch,
  },
  /** Diffs two blobs as one hunk with every line, truncated at `limits.patchBytes`. Empty if no line differs. */
  file: {
    input: BySession.extend({ before: ObjectId.nullable(), after: ObjectId.nullable(), ignoreWhitespace }),
    output: Patch,
  },
  /** Returns one version of an image, in base64. */
  image: { input: BySession.extend({ id: ObjectId }), output: z.string() },
  /** Lists the session's own commits, newest first. */
  commits: {
    input: BySession.extend({ limit: z.int().min(1).max(limits.listedCommits) }),
    output: z.array(Commit),
  },

  /** Marks this version of a file as viewed. The mark lapses when the file changes. */
  markViewed: { input: BySession.extend({ file: SeenFile, viewed: z.boolean() }), output: Done, userOnly: true },
  markSeen: { input: BySession.extend({ whole: Range }), output: Done, userOnly: true },

  /** Reverts a file's change, or only `edits` of it. Fails unless the file is still at `file.after`. */
  revert: {
    input: BySession.extend({ file: SeenFile, edits: z.array(Edit).min(1).optional() }),
    output: z.object({ undoId: z.uuid() }),
  },
  undoRevert: { input: BySession.extend({ undoId: z.uuid() }), output: Done },
  /** Allows held-back paths in this session's commits, merges and pushes. `undo` holds them back again. */
  include: {
    input: BySession.extend({ paths: z.array(Path).min(1), undo: z.boolean().default(false) }),
    output: Done,
    userOnly: true,
  },
  /** Commits these files and no others, with the user's hooks and signing. */
  commit: {
    input: BySession.extend({
      jobId: z.uuid(),
      message: LongText.trim().min(1, 'must not be empty'),
      paths: z.array(Path).min(1),
      /** The tree that the user was shown (`range.to`). The call fails if one of `paths` has changed since. */
      shown: ObjectId.optional(),
    }),
    output: z.object({ commit: ObjectId }),
  },
} as const;

/** Sends an event when a worktree's files, HEAD or index may have changed. */
export const worktreeTopic = {
  params: BySession,
  state: z.null(),
  event: z.discriminatedUnion('type', [
    z.object({ type: z.literal('changed'), onlyIgnored: z.boolean() }),
    /** Watching has begun, or `problem` says why it cannot. */
    z.object({ type: z.literal('watching'), problem: z.string().nullable() }),
  ]),
} as const;
export type WorktreeEvent = z.infer<typeof worktreeTopic.event>;
