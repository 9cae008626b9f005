import { mkdir, realpath, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { Project } from '../../shared/api/projects.ts';
import { messageOf, Refusal } from '../../shared/refusal.ts';
import { expandTilde, isInside } from '../lib/paths.ts';

/** The folder that holds a project's worktrees, made if need be. */
export async function worktreesFolder(
  project: Project,
  places: { worktrees: string; userHome: string },
): Promise<string> {
  const folder = project.worktreeFolder
    ? resolve(project.path, expandTilde(project.worktreeFolder.trim(), places.userHome))
    : join(places.worktrees, `${basename(project.path)}-${project.id}`);
  try {
    const isNew = (await mkdir(folder, { recursive: true })) !== undefined;
    // Otherwise the worktrees would show as untracked files in the user's checkout.
    if (isNew && isInside(project.path, folder)) await writeFile(join(folder, '.gitignore'), '*\n');
    return await realpath(folder);
  } catch (error) {
    throw new Refusal(
      'worktree_folder',
      `Worktrees cannot go in ${folder} (${messageOf(error)}). Change the project's worktree folder.`,
      { remedy: 'project-settings' },
    );
  }
}
