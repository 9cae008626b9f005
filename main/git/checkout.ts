import { readdir, realpath } from 'node:fs/promises';
import { relative } from 'node:path';
import { nullIfRefused } from './errors.ts';
import type { Git } from './runner.ts';

/** A working tree and where its HEAD is. */
export interface Checkout {
  git: Git;
  gitDir: string;
  /** Null when HEAD is detached. */
  branch: string | null;
  /** Null, as is `headTree`, on a branch that has no commit yet. */
  head: string | null;
  headTree: string | null;
}

const PLACE = ['rev-parse', '--show-toplevel', '--absolute-git-dir'];

const branchIn = (ref: string | undefined): string | null => ref?.match(/^refs\/heads\/(.+)/)?.[1] ?? null;

async function describe(git: Git): Promise<(string | undefined)[] | null> {
  const born = await git.line([...PLACE, 'HEAD', 'HEAD^{tree}', '--symbolic-full-name', 'HEAD']).catch(nullIfRefused);
  if (born !== null) return born.split('\n');
  const unborn = await git.line(PLACE).catch(nullIfRefused);
  return unborn ? [...unborn.split('\n'), undefined, undefined, await git.line(['symbolic-ref', 'HEAD'])] : null;
}

/**
 * Asked afresh each time, because an agent may switch branch in the middle of a turn. Null unless the folder is
 * itself the top of a working tree: git would otherwise answer for a repository further up.
 */
export async function readCheckout(git: Git): Promise<Checkout | null> {
  const [lines, folder] = await Promise.all([describe(git), realpath(git.folder).catch(() => null)]);
  const [top, gitDir, head, headTree, ref] = lines ?? [];
  if (!top || !gitDir || !folder || relative(top, folder) !== '') return null;
  return { git, gitDir, branch: branchIn(ref), head: head ?? null, headTree: headTree ?? null };
}

const UNFINISHED = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  BISECT_LOG: 'bisect',
};

/** The operation that the checkout is in the middle of. */
export async function unfinishedOperation({ gitDir }: Checkout): Promise<string | null> {
  const files = await readdir(gitDir);
  return Object.entries(UNFINISHED).find(([file]) => files.includes(file))?.[1] ?? null;
}
