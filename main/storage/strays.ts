import { basename, dirname, join } from 'node:path';
import { Refusal } from '../../shared/refusal.ts';
import { readCheckout } from '../git/checkout.ts';
import { listUncommitted } from '../git/files.ts';
import { forgetWorktree, listWorktrees } from '../git/worktree.ts';
import { isInside } from '../lib/paths.ts';
import { someOf } from '../lib/text.ts';
import type { SessionDeps } from '../sessions/deps.ts';
import { removeTree } from '../worktrees/remove.ts';
import { SHELVES, Shelf } from '../worktrees/shelf.ts';

export type StrayDeps = Pick<SessionDeps, 'db' | 'files' | 'git' | 'home' | 'projects' | 'store'>;

async function foldersIn({ files }: StrayDeps, folder: string): Promise<string[]> {
  const entries = await files.readdir(folder, { withFileTypes: true }).catch(() => []);
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
}

/** In the home, any folder counts. One that the user chose holds other things too, so there only worktrees do. */
async function candidates(deps: StrayDeps): Promise<string[]> {
  const { files, git, home, projects, store } = deps;
  const own = await foldersIn(deps, await files.realpath(home.worktrees).catch(() => home.worktrees));
  const rows = (await store.list({ all: true })).filter((row) => !row.is_main_repo);
  const parents = new Set([...own, ...rows.map((row) => dirname(row.worktree_path))]);
  const found: string[] = [];
  for (const folder of own) found.push(...(await foldersIn(deps, folder)).filter((path) => basename(path) !== SHELVES));
  for (const folder of parents) {
    found.push(...(await foldersIn(deps, join(folder, SHELVES))).filter((path) => /^session-/.test(basename(path))));
  }
  for (const { path } of await projects.list()) {
    const linked = (await listWorktrees(git.at(path)).catch(() => [])).slice(1);
    for (const worktree of linked.filter((each) => parents.has(dirname(each)))) {
      if (await files.stat(worktree).catch(() => null)) found.push(worktree);
    }
  }
  return [...new Set(found)].sort();
}

/** Folders among the worktrees that belong to no session, as after restoring a backup from before their sessions. */
export async function findStrays(deps: StrayDeps): Promise<string[]> {
  const { db, files, projects, store } = deps;
  const found = await candidates(deps);
  // Read last: a row is stored before its folder is made.
  const merging = await db.read((reader) =>
    reader.all<{ path: string }>('SELECT worktree_path AS path FROM merge_attempts'),
  );
  const taken = [
    ...[...merging, ...(await projects.list())].map(({ path }) => path),
    ...(await store.list({ all: true })).flatMap(({ id, worktree_path: path }) => [
      path,
      new Shelf(files, path, id).root,
    ]),
  ];
  const used = new Set(await Promise.all(taken.map((path) => files.realpath(path).catch(() => path))));
  const strays: string[] = [];
  for (const path of found) {
    const real = await files.realpath(path).catch(() => null);
    if (real && !used.has(real) && ![...used].some((each) => isInside(real, each))) strays.push(path);
  }
  return strays;
}

/** Null when all of it that git does not ignore is on a branch. */
export async function lossInStray({ git }: StrayDeps, path: string): Promise<string | null> {
  if (basename(dirname(path)) === SHELVES) return "It is an archived session's files, and may hold uncommitted work.";
  const checkout = await readCheckout(git.at(path));
  if (!checkout) return 'It is not a worktree that git can read, so its files may be nowhere else.';
  if (isInside(path, checkout.gitDir)) return 'It is a repository of its own, whose commits may be nowhere else.';
  const uncommitted = await listUncommitted(checkout.git).catch(() => ['files that git cannot read']);
  if (uncommitted.length > 0) return `It has uncommitted work in ${someOf(uncommitted, 3)}.`;
  return checkout.branch ? null : 'It is on no branch, so its commits may be nowhere else.';
}

export async function removeStray(deps: StrayDeps, path: string, force: boolean): Promise<void> {
  const { files, git, projects } = deps;
  if (!(await findStrays(deps)).includes(path)) {
    throw new Refusal('not_stray', `${path} is not a stray worktree. "crystalctl storage" lists those.`);
  }
  const loss = force ? null : await lossInStray(deps, path);
  if (loss) throw new Refusal('would_lose_work', `${path} was not removed. ${loss} Look at it first.`);
  await removeTree(files, path);
  // Only its own repository has a record of it, and one that has gone has none.
  for (const project of await projects.list()) await forgetWorktree(git.at(project.path), path).catch(() => {});
}
