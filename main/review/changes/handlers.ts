import type { Changes, changesApi } from '../../../shared/api/changes.ts';
import { AppError } from '../../../shared/errors.ts';
import { limits } from '../../../shared/limits.ts';
import { bytes } from '../../../shared/util/bytes.ts';
import type { Jobs } from '../../base/jobs/jobs.ts';
import { Mutex } from '../../base/lib/mutex.ts';
import type { Handlers } from '../../base/rpc/handlers.ts';
import { readBlob } from '../../git/commands/blobs.ts';
import type { Checkout } from '../../git/commands/checkout.ts';
import { readBlobPatch, readFirstFiles, readPatch, withoutWhitespace } from '../../git/commands/diff.ts';
import type { Git } from '../../git/run/runner.ts';
import { withProjectHooks } from '../../git/worktrees/project-hooks.ts';
import {
  checkoutToChange,
  findBranchRange,
  repositoryOf,
  repositoryToRead,
  type Services,
} from '../../sessions/index.ts';
import { commitPaths } from './commit-paths.ts';
import { describeFiles, readChangedSizes, readVersionSizes } from './describe.ts';
import { include, undoInclude } from './include.ts';
import { markSeen } from './last-seen.ts';
import { Reverts } from './revert.ts';
import { compareScope, currentTree, headOf, listCommits, openDiffSource } from './scopes.ts';
import { markViewed } from './viewed.ts';

type Deps = Services<'db' | 'git' | 'projects' | 'sessionStore' | 'sessions' | 'turns'>;

/** Enough to fill a tall window's list of files. */
const FIRST_FILES = 50;

const NOTHING: Changes = {
  range: null,
  whole: null,
  files: [],
  fileCount: 0,
  additions: 0,
  deletions: 0,
  heldBack: [],
};

export function changeHandlers(deps: Deps, jobs: Jobs): Handlers<typeof changesApi> {
  const { db, sessionStore } = deps;
  const reverts = new Reverts();
  const writes = new Mutex();
  const repository = async (sessionId: string): Promise<Git> => repositoryOf(deps, await sessionStore.get(sessionId));
  const toChange = async (id: string): Promise<Checkout> => checkoutToChange(deps, await sessionStore.get(id));
  const toRead = async (sessionId: string): Promise<Git> => repositoryToRead(deps, await sessionStore.get(sessionId));

  return {
    async list({ sessionId, scope, ignoreWhitespace }) {
      const source = await openDiffSource(deps, sessionId);
      let early: Promise<Map<string, number> | null> | undefined;
      const compared = await compareScope(deps, source, scope, (range) => {
        // If it fails, it is read again below, where the error is reported.
        early = readChangedSizes(source.git, range).catch(() => null);
      });
      if (!compared) return NOTHING;
      const { range, whole, difference, heldBack = [] } = compared;
      const { files, ...totals } = ignoreWhitespace
        ? await withoutWhitespace(source.git, range, difference)
        : difference;
      const sizes = (await early) ?? (await readChangedSizes(source.git, range));
      const described = await describeFiles(db, source, files.slice(0, limits.changedFiles), sizes);
      const held = heldBack.slice(0, limits.changedFiles);
      return { range, whole, files: described, fileCount: files.length, ...totals, heldBack: held };
    },

    async firstFiles({ sessionId }) {
      const source = await openDiffSource(deps, sessionId);
      const { git, row } = source;
      const to = await currentTree(source);
      if (!to) return { range: null, files: [] };
      const { range } = await findBranchRange(deps, git, row, { head: await headOf(source), to });
      const files = await readFirstFiles(git, range, FIRST_FILES);
      return { range, files: await describeFiles(db, source, files, await readVersionSizes(git, files)) };
    },

    patch: async ({ sessionId, range, ignoreWhitespace, prefix }) =>
      readPatch(await toRead(sessionId), range, { ignoreWhitespace, prefix, maxBytes: limits.patchBytes }),

    async file({ sessionId, before, after, ignoreWhitespace }) {
      // Ask for the whole file as context: a patch within the byte limit cannot have more lines than this.
      const options = { ignoreWhitespace, maxBytes: limits.patchBytes, context: limits.patchBytes };
      return readBlobPatch(await toRead(sessionId), [before, after], options);
    },

    async image({ sessionId, id }) {
      const image = await readBlob(await toRead(sessionId), id, limits.shownImageBytes);
      if (image) return image.toString('base64');
      throw new AppError(
        'too_large',
        `An image over ${bytes(limits.shownImageBytes)} is not shown. Open it elsewhere.`,
      );
    },

    commits: async ({ sessionId, limit }) => listCommits(await openDiffSource(deps, sessionId), limit),

    markViewed: async ({ sessionId, file, viewed }) =>
      markViewed(db, (await sessionStore.get(sessionId)).id, file, viewed),

    markSeen: async ({ sessionId, whole }) => markSeen(await repository(sessionId), sessionId, whole, 'seen'),

    revert: ({ sessionId, file, edits }) =>
      writes.run(async () => ({ undoId: await reverts.revert(sessionId, await toChange(sessionId), file, edits) })),

    undoRevert: ({ sessionId, undoId }) =>
      writes.run(async () => reverts.undo(sessionId, await toChange(sessionId), undoId)),

    include: ({ sessionId, paths, undo }) =>
      writes.run(async () => {
        const row = await sessionStore.get(sessionId);
        const checkout = await checkoutToChange(deps, row);
        await (undo ? undoInclude(checkout, paths) : include(checkout, row, paths));
      }),

    async commit({ sessionId, jobId, ...choice }) {
      const runner = await deps.sessions.runner(sessionId);
      // Progress goes to both the commit dialog (the job) and the session, and either can cancel the commit.
      return jobs.run(jobId, 'Committing', (job) =>
        runner.withWorktreeLock('Committing', async (checkout, session) => {
          const git = await withProjectHooks(checkout.git, (await repository(sessionId)).folder);
          const commit = await commitPaths({ ...checkout, git }, choice, {
            signal: AbortSignal.any([job.signal, session.signal]),
            onProgress(line) {
              job.onProgress(line);
              session.onProgress(line);
            },
          });
          await runner.worktree.refresh(checkout);
          return { commit };
        }),
      );
    },
  };
}
