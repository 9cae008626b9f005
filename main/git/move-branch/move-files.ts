import type { Stats } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Range } from '../../../shared/api/changes.ts';
import { AppError } from '../../../shared/errors.ts';
import { parentFolders } from '../../base/lib/paths.ts';
import { someOf } from '../../base/lib/text.ts';
import { findStripped } from '../commands/conversions.ts';
import { NO_HOOKS } from '../commands/refs.ts';
import type { Git, RunOptions } from '../run/runner.ts';

/** Returns the files on disk where `changes` would add one. Git would silently overwrite an ignored file. */
export async function findUntrackedInTheWay(git: Git, changes: Map<string, string>): Promise<string[]> {
  const statOf = (path: string): Promise<Stats | null> => lstat(join(git.folder, path)).catch(() => null);
  const deleted = new Map([...changes].flatMap(([path, how]) => (how === 'D' ? [[path.toLowerCase(), path]] : [])));
  /** On a case-insensitive file system, the deleted path may be the same file in a different case. */
  async function isDeleted(path: string, found: Stats): Promise<boolean> {
    const spelled = deleted.get(path.toLowerCase());
    return spelled !== undefined && (await statOf(spelled))?.ino === found.ino;
  }

  const added = [...changes].flatMap(([path, how]) => (how === 'A' ? path : []));
  const inTheWay: string[] = [];
  for (const path of new Set([...added.flatMap(parentFolders), ...added])) {
    const found = await statOf(path);
    if (found && !found.isDirectory() && !(await isDeleted(path, found))) inTheWay.push(path);
    if (found?.isDirectory() && changes.get(path) === 'A') {
      const untracked = await git.fields(['ls-files', '-z', '--others', '--directory', '--', `:(literal)${path}`]);
      const staged = await git.fields(['ls-files', '-z', '--', `:(literal)${path}/`]);
      inTheWay.push(...untracked, ...staged.filter((inside) => !changes.has(inside)));
    }
  }
  return inTheWay;
}

/** Throws if a changed file has content that git could not restore, such as a notebook's filtered-out output. */
export async function checkNothingStripped(git: Git, from: string, changes: Map<string, string>): Promise<void> {
  const paths = await findStripped(git, from, changes);
  if (paths.length === 0) return;
  throw new AppError(
    'files_in_the_way',
    `This would overwrite what a git filter leaves out of commits, such as a notebook's output, in ${git.folder}: ${someOf(paths)}. Save a copy if you need it, clear that part, and try again.`,
  );
}

type MoveOptions = Pick<RunOptions, 'env' | 'signal'>;

const MOVE = ['read-tree', '-m', '-u', '--no-recurse-submodules'];

/** Throws, without changing any file, if `moveFiles` would overwrite an edit. */
export async function checkFilesCanMove(git: Git, { from, to }: Range, options: MoveOptions = {}): Promise<void> {
  const quiet = { ...options, config: NO_HOOKS };
  // A failure is ignored: this command is silent about a held lock, and the next command reports it.
  await git.run(['update-index', '-q', '--ignore-submodules', '--refresh'], { ...quiet, successExitCodes: [1, 128] });
  await git.run([...MOVE, '--dry-run', from, to], quiet);
}

/** Updates files as `git switch` does, leaving other edits and staged changes. Call `checkFilesCanMove` first. */
export async function moveFiles(git: Git, { from, to }: Range, options: MoveOptions = {}): Promise<void> {
  await git.run([...MOVE, from, to], { ...options, config: NO_HOOKS });
}
