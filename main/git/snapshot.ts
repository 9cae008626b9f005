import { createHash, randomUUID } from 'node:crypto';
import { copyFile, mkdir, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { exists } from '../lib/paths.ts';
import type { Checkout } from './checkout.ts';
import { nullIfRefused } from './errors.ts';
import { NO_HOOKS, resolveCommit, setRef } from './refs.ts';
import type { Git, RunOptions } from './runner.ts';

/** The files of a checkout, less the ignored, as a git tree. */
export interface Files {
  tree: string;
  /** What git said about the paths it could not take, such as a nested repository with no commit. */
  leftOut: string | null;
}

const PLUMBING = { ...NO_HOOKS, 'core.safecrlf': 'false', 'core.splitIndex': 'false' };

/** Its own name, so that it works where git has none. */
const IDENTITY = {
  GIT_AUTHOR_NAME: 'Crystal',
  GIT_AUTHOR_EMAIL: 'crystal@localhost',
  GIT_COMMITTER_NAME: 'Crystal',
  GIT_COMMITTER_EMAIL: 'crystal@localhost',
};

/** About 3,000 files. Below it, reading a few again costs less than one more command. */
const LARGE_INDEX_BYTES = 256 * 1024;

/** Git reads a file again when it is no older than the index. That is how a same-second edit is seen, so keep the time. */
async function copyIndex(from: string, to: string): Promise<void> {
  const second = Math.floor((await stat(from)).mtimeMs / 1000);
  await copyFile(from, to);
  await utimes(to, second, second);
}

/**
 * Every file checked out in the same second as the index would be read again by every snapshot, until the user's own
 * git next wrote the index. So a large index is refreshed once, as a private copy.
 */
async function startingIndex({ git, gitDir }: Checkout): Promise<string | null> {
  const real = join(gitDir, 'index');
  const info = await stat(real, { bigint: true }).catch(() => null);
  if (!info) return null;
  if (info.size < LARGE_INDEX_BYTES || Date.now() - Number(info.mtimeMs) < 1100) return real;

  const folder = join(git.scratch, `index-${createHash('sha256').update(gitDir).digest('hex').slice(0, 16)}`);
  const refreshed = join(folder, `${info.ino}-${info.size}-${info.ctimeNs}`);
  if (await exists(refreshed)) return refreshed;
  await mkdir(folder, { recursive: true });
  for (const stale of await readdir(folder)) await rm(join(folder, stale), { force: true });
  const draft = join(git.scratch, randomUUID());
  await copyIndex(real, draft);
  await git.run(['update-index', '-q', '--unmerged', '--refresh'], {
    config: PLUMBING,
    env: { GIT_INDEX_FILE: draft },
    answers: [1],
  });
  await rename(draft, refreshed);
  return refreshed;
}

/** Runs git on a copy of the index, so that the user's is neither changed nor locked. */
async function withPrivateIndex<Result>(
  checkout: Checkout,
  work: (options: RunOptions) => Promise<Result>,
): Promise<Result> {
  const index = join(checkout.git.scratch, randomUUID());
  try {
    const source = await startingIndex(checkout);
    // Another snapshot may just have cleared the refreshed copy away.
    if (source) await copyIndex(source, index).catch(() => copyIndex(join(checkout.gitDir, 'index'), index));
    return await work({ config: PLUMBING, env: { GIT_INDEX_FILE: index } });
  } finally {
    await rm(index, { force: true });
  }
}

export function readFiles(checkout: Checkout, signal?: AbortSignal): Promise<Files> {
  const { git } = checkout;
  return withPrivateIndex(checkout, async (options) => {
    const added = await git.run(['add', '--all', '--sparse', '--ignore-errors'], { ...options, signal, answers: [1] });
    return { tree: await git.line(['write-tree'], options), leftOut: added.exitCode === 0 ? null : added.stderr };
  });
}

/** What is staged, as a tree. Null during a conflict. */
export const readStaged = (checkout: Checkout): Promise<string | null> =>
  withPrivateIndex(checkout, (options) => checkout.git.line(['write-tree'], options).catch(nullIfRefused));

/** Keeps a tree as a commit on top of HEAD, under a ref that is no branch. Returns the commit. */
export async function keepSnapshot(
  { git, head }: Pick<Checkout, 'git' | 'head'>,
  tree: string,
  ref: string,
): Promise<string> {
  const parent = head ? ['-p', head] : [];
  const commit = await git.line(['commit-tree', '--no-gpg-sign', '-m', 'Crystal snapshot', ...parent, tree], {
    env: IDENTITY,
  });
  await setRef(git, ref, commit);
  return commit;
}

/** The commit that HEAD was on when the snapshot was kept. */
export const headOfSnapshot = (git: Git, snapshot: string): Promise<string | null> =>
  resolveCommit(git, `${snapshot}^`);

/** Makes the files of a fresh worktree those of the snapshot, with the differences unstaged. */
export async function layOutSnapshot(git: Git, snapshot: string): Promise<void> {
  await git.run(['read-tree', '--reset', '-u', '--no-recurse-submodules', snapshot], { config: NO_HOOKS });
  await git.run(['read-tree', '--reset', '--no-recurse-submodules', 'HEAD'], { config: NO_HOOKS });
}
