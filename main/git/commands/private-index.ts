import { createHash, randomUUID } from 'node:crypto';
import { type BigIntStats, linkSync, lstatSync, renameSync, unlinkSync } from 'node:fs';
import { copyFile, mkdir, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { exists } from '../../base/lib/paths.ts';
import { rawInput } from '../run/raw-paths.ts';
import type { Git, RunOptions } from '../run/runner.ts';
import type { Checkout } from './checkout.ts';
import { NO_HOOKS } from './refs.ts';

const PLUMBING = { ...NO_HOOKS, 'core.safecrlf': 'false', 'core.splitIndex': 'false' };

/** Options that make git use the index file at `path` instead of the checkout's own. */
export const usingIndex = (path: string): RunOptions => ({ config: PLUMBING, env: { GIT_INDEX_FILE: path } });

/** About 3,000 files. With a smaller index, rereading files costs less than running a command to refresh it. */
const LARGE_INDEX_BYTES = 256 * 1024;

/** Preserves the index's mtime: git detects same-second edits by rereading files that are no older than the index. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const second = Math.floor((await stat(from)).mtimeMs / 1000);
  await copyFile(from, to);
  await utimes(to, second, second);
}

/** Changes whenever git rewrites the index. */
const stampOf = ({ ino, size, ctimeNs }: BigIntStats): string => `${ino}-${size}-${ctimeNs}`;

/** Replaces the index under git's own lock, unless it has changed. It is synchronous, so that the lock is soon gone. */
function replaceIndex(real: string, stamp: string, draft: string): BigIntStats | null {
  const lock = `${real}.lock`;
  linkSync(draft, lock);
  try {
    unlinkSync(draft);
    if (stampOf(lstatSync(real, { bigint: true })) === stamp) {
      renameSync(lock, real);
      return lstatSync(real, { bigint: true, throwIfNoEntry: false }) ?? null;
    }
  } catch {
    // Windows refuses the rename while another program has the index open.
  }
  unlinkSync(lock);
  return null;
}

/** A copy of a checkout's index, on which git can work while the user's is neither changed nor locked. */
export class PrivateIndex {
  readonly options: RunOptions;
  readonly #git: Git;
  readonly #real: string;
  readonly #file: ReturnType<Git['temporaryPath']>;
  /** Holds the refreshed copy of a large index, under its stamp. */
  readonly #cache: string;
  #copied: { stamp: string; isRefreshed: boolean } | null = null;

  constructor({ git, gitDir }: Checkout) {
    this.#git = git;
    this.#real = join(gitDir, 'index');
    this.#file = git.temporaryPath();
    this.#cache = join(git.scratch, `index-${createHash('sha256').update(gitDir).digest('hex').slice(0, 16)}`);
    this.options = usingIndex(this.#file.path);
  }

  /** Makes it a copy of the checkout's index as that is now. */
  async copy(): Promise<void> {
    const { path } = this.#file;
    const info = await stat(this.#real, { bigint: true }).catch(() => null);
    this.#copied = null;
    if (!info) return rm(path, { force: true });
    const refreshed = info.size >= LARGE_INDEX_BYTES && (await this.#refreshed(info));
    // Another snapshot may just have deleted the cached copy.
    const isRefreshed =
      !!refreshed &&
      (await copyIndex(refreshed, path).then(
        () => true,
        () => false,
      ));
    if (!isRefreshed) await copyIndex(this.#real, path);
    this.#copied = { stamp: stampOf(info), isRefreshed };
  }

  /** Makes it the checkout's index. Returns false if that has changed since the copy, or cannot be locked. */
  async install(): Promise<boolean> {
    if (!this.#copied) return false;
    const { stamp, isRefreshed } = this.#copied;
    const draft = `${this.#real}-${randomUUID()}`;
    const installed = await copyIndex(this.#file.path, draft)
      .then(() => replaceIndex(this.#real, stamp, draft))
      .catch(() => rm(draft, { force: true }));
    if (installed && isRefreshed) await this.#keep(this.#file.path, installed);
    return !!installed;
  }

  [Symbol.asyncDispose](): PromiseLike<void> {
    return this.#file[Symbol.asyncDispose]();
  }

  /**
   * Every snapshot would reread the files checked out in the same second as the index, until the user's own git next
   * wrote it. So a large index is refreshed once, when that second is over. Returns the cached copy.
   */
  async #refreshed(info: BigIntStats): Promise<string | null> {
    const cached = join(this.#cache, stampOf(info));
    if (await exists(cached)) return cached;
    if (Date.now() - Number(info.mtimeMs) < 1100) return null;
    await using draft = this.#git.temporaryPath();
    await copyIndex(this.#real, draft.path);
    await this.#git.run(['update-index', '-q', '--unmerged', '--refresh'], {
      ...usingIndex(draft.path),
      successExitCodes: [1],
    });
    await this.#keep(draft.path, info);
    return cached;
  }

  async #keep(file: string, info: BigIntStats): Promise<void> {
    await mkdir(this.#cache, { recursive: true });
    for (const stale of await readdir(this.#cache)) await rm(join(this.#cache, stale), { force: true });
    await rename(file, join(this.#cache, stampOf(info)));
  }
}

export async function withPrivateIndex<Result>(
  checkout: Checkout,
  work: (options: RunOptions) => Promise<Result>,
): Promise<Result> {
  await using index = new PrivateIndex(checkout);
  await index.copy();
  return await work(index.options);
}

export interface TreeEntry {
  /** The path in raw form: see `raw-paths.ts`. */
  raw: string;
  /** A mode of all zeros means that the path is removed. */
  mode: string;
  id: string;
}

export async function setEntries(git: Git, entries: TreeEntry[], index: RunOptions): Promise<void> {
  if (entries.length === 0) return;
  const input = rawInput(entries.map(({ mode, id, raw }) => `${mode} ${id}\t${raw}`));
  await git.run(['update-index', '-z', '--index-info'], { ...index, input });
}

/** Returns a new tree: `tree` with these entries set or removed. */
export async function editTree(git: Git, tree: string, entries: TreeEntry[]): Promise<string> {
  await using file = git.temporaryPath();
  const index = usingIndex(file.path);
  await git.run(['read-tree', tree], index);
  await setEntries(git, entries, index);
  return await git.line(['write-tree'], index);
}
