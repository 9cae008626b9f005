import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { Refusal } from '../../shared/refusal.ts';
import type { Checkout } from '../git/checkout.ts';
import { listIgnored, listUntouched, writeFromIndex } from '../git/files.ts';
import type { Git } from '../git/runner.ts';
import { exists } from '../lib/paths.ts';
import { parseJson } from '../lib/text.ts';
import type { Platform } from '../platform.ts';
import { relink } from './relink.ts';
import { moveTree, removeTree } from './remove.ts';

const Manifest = z.object({
  gitDir: z.string(),
  branch: z.string().nullable(),
  head: z.string().nullable(),
  /** Dropped, for git to write again. */
  untouched: z.array(z.string()),
  /** Dropped, for the build script to make again. */
  rebuildable: z.array(z.string()),
  keptIgnored: z.array(z.string()),
});
export type Manifest = z.infer<typeof Manifest>;

/** The folder of shelves, beside a project's worktrees. */
export const SHELVES = '.archived';

const DEPENDENCY_FOLDERS = new Set(['node_modules', '.venv', '__pycache__', '.next', '.turbo', '.gradle']);

async function isRebuildable(worktree: string, ignored: string): Promise<boolean> {
  if (!ignored.endsWith('/')) return false;
  return DEPENDENCY_FOLDERS.has(basename(ignored)) || exists(join(worktree, ignored, 'CACHEDIR.TAG'));
}

/**
 * Where an archived session's worktree waits. The whole folder and git's record of it are moved here, and only then is
 * anything dropped, and only what is known to come back. So what a snapshot cannot hold is kept too: ignored files,
 * nested repositories, submodules, what was staged, a merge half done. Every step can be run again after a crash.
 */
export class Shelf {
  readonly #fs: Platform['files'];
  readonly #worktree: string;
  readonly root: string;

  constructor(files: Platform['files'], worktreePath: string, sessionId: string) {
    this.#fs = files;
    this.#worktree = worktreePath;
    // Beside the worktree, so that moving it is one rename on one disk.
    this.root = join(dirname(worktreePath), SHELVES, `session-${encodeURIComponent(sessionId)}`);
  }

  async manifest(): Promise<Manifest | null> {
    const text = await this.#fs.readFile(join(this.root, 'manifest.json'), 'utf8').catch(() => null);
    return Manifest.safeParse(parseJson(text)).data ?? null;
  }

  holdsFiles(): Promise<boolean> {
    return exists(join(this.root, 'files'));
  }

  async put(
    { git, gitDir, branch, head }: Checkout,
    options: { baseCommit: string; canRebuild: boolean },
  ): Promise<void> {
    const [untouched, ignored] = await Promise.all([listUntouched(git, options.baseCommit), listIgnored(git)]);
    const manifest: Manifest = { gitDir, branch, head, untouched, rebuildable: [], keptIgnored: [] };
    for (const path of ignored) {
      const goes = options.canRebuild && (await isRebuildable(this.#worktree, path));
      manifest[goes ? 'rebuildable' : 'keptIgnored'].push(path);
    }
    await this.#fs.mkdir(this.root, { recursive: true });
    await this.#save(manifest);
    await this.#fs.rename(this.#worktree, join(this.root, 'files'));
  }

  /** The second half of `put`. Null when nothing was put here. */
  async tidy(): Promise<Manifest | null> {
    const manifest = await this.manifest();
    const [files, git] = [join(this.root, 'files'), join(this.root, 'git')];
    if (!manifest || !(await this.holdsFiles())) return null;
    if (!(await exists(git))) await moveTree(this.#fs, manifest.gitDir, git);

    for (const folder of manifest.rebuildable) await removeTree(this.#fs, join(files, folder));
    const folders = new Set<string>();
    for (const path of manifest.untouched) {
      await this.#fs.rm(join(files, path), { force: true });
      for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) folders.add(folder);
    }
    // Deepest first. One that still holds something stays.
    for (const folder of [...folders].sort().reverse()) await this.#fs.rmdir(join(files, folder)).catch(() => {});
    return manifest;
  }

  /** The folders that git ignores and that are still here, such as `dist/`. */
  async ignoredFolders(): Promise<string[]> {
    return (await this.manifest())?.keptIgnored.filter((path) => path.endsWith('/')) ?? [];
  }

  /** Leaves those for the build script to make again. Ignored files outside them, such as `.env`, stay. */
  async dropIgnoredFolders(): Promise<void> {
    const [manifest, folders] = [await this.manifest(), await this.ignoredFolders()];
    if (!manifest) return;
    const keptIgnored = manifest.keptIgnored.filter((path) => !path.endsWith('/'));
    // They go first, so that this works on a full disk.
    for (const folder of folders) await removeTree(this.#fs, join(this.root, 'files', folder));
    await this.#save({ ...manifest, keptIgnored, rebuildable: [...manifest.rebuildable, ...folders] });
  }

  /** Puts the worktree back as it was. Call `discard` once the session knows. */
  async takeDown(repository: Git, manifest: Manifest): Promise<void> {
    const common = await repository.line(['rev-parse', '--path-format=absolute', '--git-common-dir']);
    const gitDir = join(common, 'worktrees', basename(manifest.gitDir));
    const moves: [string, string][] = [];
    for (const [name, to] of [
      ['files', this.#worktree],
      ['git', gitDir],
    ] as const) {
      if (!(await exists(join(this.root, name)))) continue;
      await this.#fs.rmdir(to).catch(() => {});
      if (await exists(to)) {
        throw new Refusal(
          'place_taken',
          `Something else is now at ${to}, where this session was. Move it, then restore again.`,
        );
      }
      moves.push([join(this.root, name), to]);
    }
    for (const [from, to] of moves) {
      await this.#fs.mkdir(dirname(to), { recursive: true });
      await moveTree(this.#fs, from, to);
    }
    const worktree = repository.at(this.#worktree);
    const projectMoved = gitDir !== manifest.gitDir;
    if (projectMoved) await relink(this.#fs, worktree, gitDir);
    await writeFromIndex(worktree, manifest.untouched);
    // Only now is there a .gitmodules to find the submodules by.
    if (projectMoved) await relink(this.#fs, worktree, gitDir);
    await this.#save({ ...manifest, untouched: [] });
  }

  async discard(): Promise<void> {
    await removeTree(this.#fs, this.root);
    await this.#fs.rmdir(dirname(this.root)).catch(() => {});
  }

  async #save(manifest: Manifest): Promise<void> {
    const path = join(this.root, 'manifest.json');
    await this.#fs.writeFile(`${path}.new`, JSON.stringify(manifest), { flush: true });
    await this.#fs.rename(`${path}.new`, path);
  }
}
