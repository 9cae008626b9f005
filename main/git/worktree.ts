import { realpath } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { exists } from '../lib/paths.ts';
import { readCheckout } from './checkout.ts';
import type { Git, Watch } from './runner.ts';

/**
 * Git makes the worktree and then runs the `post-checkout` hook, so a failure may leave a worktree that is whole.
 * That comes back as `hookError`; any other failure is thrown.
 */
export async function addWorktree(
  repository: Git,
  path: string,
  at: { branch: string } | { commit: string },
  watch: Watch,
): Promise<{ hookError: unknown }> {
  const target = 'branch' in at ? ['--', path, at.branch] : ['--detach', '--', path, at.commit];
  try {
    await repository.run(['worktree', 'add', ...target], { ...watch, config: { 'submodule.recurse': 'false' } });
    return { hookError: null };
  } catch (error) {
    const checkout = await readCheckout(repository.at(path));
    // Git keeps the worktree locked until its files are all there.
    if (checkout && !(await exists(join(checkout.gitDir, 'locked')))) return { hookError: error };
    throw error;
  }
}

const describeWorktrees = (git: Git): Promise<string[]> => git.fields(['worktree', 'list', '--porcelain', '-z']);

/** Every working tree of the repository, the main one first. */
export async function listWorktrees(git: Git): Promise<string[]> {
  return (await describeWorktrees(git)).flatMap((field) => field.match(/^worktree (.*)$/s)?.[1] ?? []);
}

/** Where HEAD is detached or on `branch`. A rebase of the branch is among the first kind. */
export async function worktreesOnOrOff(git: Git, branch: string): Promise<string[]> {
  let path = '';
  return (await describeWorktrees(git)).flatMap((field) => {
    path = field.match(/^worktree (.*)$/s)?.[1] ?? path;
    return field === 'detached' || field === `branch refs/heads/${branch}` ? path : [];
  });
}

export async function countCheckoutsOf(git: Git, branch: string): Promise<number> {
  return (await describeWorktrees(git)).filter((field) => field === `branch refs/heads/${branch}`).length;
}

/** Links resolved as far as the path still exists, which is how git recorded it. */
async function resolved(path: string): Promise<string> {
  if (dirname(path) === path) return path;
  return realpath(path).catch(async () => join(await resolved(dirname(path)), basename(path)));
}

/** The path as git knows it, or null when it has no worktree there. */
export async function registeredPath(repository: Git, path: string): Promise<string | null> {
  const wanted = await resolved(path);
  return (await listWorktrees(repository)).slice(1).find((each) => relative(each, wanted) === '') ?? null;
}

/** Drops git's record of a worktree whose folder has gone. Not `prune`, which would drop the user's missing ones too. */
export async function forgetWorktree(repository: Git, path: string): Promise<void> {
  const registered = await registeredPath(repository, path);
  if (registered) await repository.run(['worktree', 'remove', '--force', '--force', '--', registered]);
}
