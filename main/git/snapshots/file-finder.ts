import { emptyTree } from '../commands/blobs.ts';
import { changedPaths } from '../commands/diff.ts';
import { nullOnGitError } from '../run/errors.ts';
import type { Git } from '../run/runner.ts';
import type { SnapshotFiles } from './snapshot.ts';

const pathspecs = (globs: string[]): string[] => globs.map((glob) => `:(glob)${glob}`);

/** Lists the files that match a glob and are not ignored. It walks the whole worktree. */
export const findFiles = (git: Git, globs: string[]): Promise<string[]> =>
  git.fields([
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
    '--deduplicate',
    '--',
    ...pathspecs(globs),
  ]);

async function applyChanges(git: Git, paths: string[], from: string, to: string, globs: string[]): Promise<string[]> {
  if (from === to) return paths;
  const found = new Set(paths);
  for (const [path, how] of await changedPaths(git, { from, to }, pathspecs(globs))) {
    if (how === 'D') found.delete(path);
    else found.add(path);
  }
  return [...found];
}

/** Like `findFiles` for a worktree that has just had a snapshot, but reads only what changed since the last one. */
export class FileFinder {
  readonly #last = new Map<string, { tree: string; paths: string[] }>();

  async find(git: Git, { tree, heldBack, leftOut }: SnapshotFiles, globs: string[]): Promise<string[]> {
    if (heldBack.length > 0 || leftOut) return findFiles(git, globs);
    const key = globs.join('\0');
    const last = this.#last.get(key);
    // The last tree may have been pruned.
    const paths =
      (last && (await applyChanges(git, last.paths, last.tree, tree, globs).catch(nullOnGitError))) ??
      (await applyChanges(git, [], await emptyTree(git), tree, globs));
    this.#last.set(key, { tree, paths });
    return paths;
  }
}
