import { z } from 'zod';
import { limits } from '../limits.ts';
import { Line, Path, ProjectId, SessionId, Time } from './common.ts';
import { Session, sessionsApi } from './sessions.ts';

const ItemKind = z.enum(['issue', 'pull-request']);
export type ItemKind = z.infer<typeof ItemKind>;
const ItemNumber = z
  .int()
  .min(1)
  .max(2 ** 31 - 1);

/** An issue or a pull request. Both are numbered in one series. */
const Item = z.object({ kind: ItemKind, number: ItemNumber, title: z.string(), author: z.string() });
export type Item = z.infer<typeof Item>;

/** Null where GitHub gave an address that is not https. */
const Link = z.string().nullable();

/** What a session can start from. */
export const Origin = Item.extend({
  url: Link,
  open: z.boolean(),
  /** Its text, fenced and labelled, to go under the user's own words in a prompt. */
  quoted: z.string(),
  branches: z.object({ head: z.string(), base: z.string() }).nullable(),
  /** For a pull request from a fork: what the user must know before starting. */
  warning: z.string().nullable(),
});
export type Origin = z.infer<typeof Origin>;

const CheckResult = z.object({
  name: z.string(),
  state: z.enum(['failed', 'pending', 'passed', 'skipped']),
  url: Link,
});
export type CheckResult = z.infer<typeof CheckResult>;

export const PullRequest = z.object({
  /** As `host/owner/name`. */
  repository: z.string(),
  number: ItemNumber,
  title: z.string(),
  url: Link,
  state: z.enum(['open', 'draft', 'merged', 'closed']),
  base: z.string(),
  headCommit: z.string(),
  mergeCommit: z.string().nullable(),
  conflicts: z.boolean(),
  review: z.enum(['approved', 'changes-requested', 'required']).nullable(),
  /** Failed ones first. */
  checks: z.array(CheckResult),
  checkedAt: Time,
});
export type PullRequest = z.infer<typeof PullRequest>;

/** Where a session's branch stands against its copy on a remote. */
const Publication = z.object({
  /** Null when HEAD is detached. */
  branch: z.string().nullable(),
  remotes: z.array(z.string()),
  /** Such as `origin/fix-tax`. Null when there is no remote, or the user has yet to choose among several. */
  target: z.string().nullable(),
  /** The branch is known to be there. */
  pushed: z.boolean(),
  unpushed: z.int(),
  /** Commits that Crystal pushed and the branch no longer has, as after a rebase or a rewind. */
  dropped: z.int(),
  /** The remote is known to have somebody else's commits that the branch lacks. */
  behind: z.boolean(),
  uncommitted: z.int(),
  /** It has a GitHub remote and work of its own that no pull request holds. */
  canOpen: z.boolean(),
  pullRequest: PullRequest.nullable(),
});
export type Publication = z.infer<typeof Publication>;

/** A conversation on some lines, or what a review says of the whole, which has no `path`. */
const ReviewThread = z.object({
  id: z.string(),
  path: z.string().nullable(),
  /** Such as `12` or `12-14`. */
  lines: z.string().nullable(),
  outdated: z.boolean(),
  hunk: z.string(),
  comments: z.array(z.object({ author: z.string(), body: z.string() })),
});
export type ReviewThread = z.infer<typeof ReviewThread>;

const Proposal = z.object({
  title: Line.trim().min(1, 'must not be empty').max(limits.pullRequestTitleChars),
  body: z.string().max(limits.pullRequestBodyChars),
  /** Null is the repository's default branch. */
  base: Path.nullable(),
});

const inSession = z.object({ sessionId: SessionId });
const Push = inSession.extend({
  jobId: z.uuid(),
  /** It is remembered for the branch. */
  remote: Path.optional(),
  /** Replace what Crystal last pushed, and only that. Without it such a push is refused with `push_rewritten`. */
  withLease: z.boolean().default(false),
});

export const githubApi = {
  /** Whether a remote is on GitHub. gh need not be there. */
  available: { input: z.object({ projectId: ProjectId }), output: z.boolean() },
  /** Open ones, newest first. A number or a link finds that one, open or not. */
  search: { input: z.object({ projectId: ProjectId, query: Line }), output: z.array(Item) },
  origin: { input: z.object({ projectId: ProjectId, kind: ItemKind, number: ItemNumber }), output: Origin },
  /** As `sessions.create`. A pull request decides the place, and one from a fork is refused without `trustFork`. */
  start: {
    input: z.object({
      session: sessionsApi.create.input,
      kind: ItemKind,
      number: ItemNumber,
      trustFork: z.boolean().default(false),
      jobId: z.uuid(),
    }),
    output: Session,
  },

  /** From git and what is stored, with no network. */
  status: { input: inSession, output: Publication },
  /** Asks GitHub, unless it has been asked within `maxAgeMs`. The base of a merged pull request is fetched. */
  refresh: { input: inSession.extend({ maxAgeMs: z.int().min(0).default(0) }), output: Publication },
  push: { input: Push, output: Publication, userOnly: true },
  /** `foreign` counts commits of the base that GitHub lacks, which the pull request would show as its own. */
  propose: { input: inSession, output: Proposal.extend({ repository: z.string(), foreign: z.int() }) },
  /** Pushes first. */
  open: {
    input: Push.extend({ ...Proposal.shape, draft: z.boolean().default(false) }),
    output: Publication,
    userOnly: true,
  },

  /** A prompt with the log of that failed check, or of all. */
  checksPrompt: { input: inSession.extend({ name: Line.optional() }), output: z.string() },
  /** Less the resolved ones. `more` says that some were left out for their number. */
  reviewThreads: {
    input: inSession,
    output: z.object({ number: ItemNumber, threads: z.array(ReviewThread), more: z.boolean() }),
  },
} as const;
