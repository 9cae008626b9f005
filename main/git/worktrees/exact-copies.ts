import { createHash, randomUUID } from 'node:crypto';
import { constants, createReadStream } from 'node:fs';
import { lstat, mkdir, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { readJsonFile } from '../../base/lib/files.ts';
import { openInside } from '../../base/lib/inside.ts';
import { type Conversions, findConverted, listFiltered } from '../commands/conversions.ts';
import type { Git } from '../run/runner.ts';

const Hash = z.string().regex(/^[0-9a-f]{64}$/);
/** Each entry is a path, the hash of its content, and its stamp from `stampOf`. */
const List = z.array(z.tuple([z.string(), Hash, z.string()]));
type List = z.infer<typeof List>;

const LATEST = 'latest.json';
/** File times are coarse, so a file changed this recently could change again without its times showing it. */
const TIMESTAMP_RESOLUTION_MS = 2000;

/** Returns a change stamp: empty if the file is too new to trust, null if it is not a file or is behind a link. */
async function stampOf(root: string, path: string): Promise<string | null> {
  const file = join(root, path);
  const info = await lstat(file).catch(() => null);
  if (!info?.isFile() || (await realpath(dirname(file))) !== dirname(file)) return null;
  return Date.now() - info.ctimeMs > TIMESTAMP_RESOLUTION_MS ? [info.ino, info.size, info.ctimeMs].join() : '';
}

async function hashOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}

/**
 * Keeps byte-exact copies of the files that a snapshot cannot reproduce: see `commands/conversions.ts`. They are stored
 * outside the repository, because a filter's purpose may be to keep something out of it.
 */
export class ExactCopies {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Copies the converted files among `changed` and those copied before. Returns the list's id, or null if empty. */
  async save(git: Git, config: Conversions, changed: string[], except: string[]): Promise<string | null> {
    const [root, latest] = await Promise.all([realpath(git.folder), this.#read(LATEST)]);
    const [converted, filtered] = await Promise.all([findConverted(git, changed, config), listFiltered(git, config)]);
    const known = new Map(latest.map((entry) => [entry[0], entry]));
    const list: List = [];
    const paths = new Set([...known.keys(), ...converted, ...filtered]);
    for (const path of except) paths.delete(path);
    for (const path of paths) {
      const stamp = await stampOf(root, path);
      if (stamp === null) continue;
      const [, hash, before] = known.get(path) ?? [];
      list.push([path, hash && stamp && stamp === before ? hash : await this.#copyIn(root, path), stamp]);
    }
    if (list.length === 0) return null;
    const text = JSON.stringify(list);
    const id = createHash('sha256').update(text).digest('hex');
    for (const name of [`${id}.json`, LATEST]) await this.#writeAtomically(name, (draft) => writeFile(draft, text));
    return id;
  }

  /** Returns the files of list `id` whose bytes in the worktree differ from the saved copy. */
  async differing(git: Git, id: string | null): Promise<{ path: string; hash: string }[]> {
    if (!id) return [];
    const root = await realpath(git.folder);
    const found: { path: string; hash: string }[] = [];
    for (const [path, hash] of await this.#read(`${id}.json`)) {
      if ((await stampOf(root, path)) !== null && (await hashOf(join(root, path))) !== hash) found.push({ path, hash });
    }
    return found;
  }

  /** Call after git has written a snapshot's files, to overwrite them with the exact copies. */
  async restore(git: Git, id: string | null, except: string[] = []): Promise<void> {
    for (const { path, hash } of await this.differing(git, id)) {
      if (except.includes(path)) continue;
      await using file = await openInside(git.folder, path, constants.O_WRONLY | constants.O_TRUNC);
      await writeFile(file, createReadStream(join(this.#folder, hash)));
    }
  }

  async #read(name: string): Promise<List> {
    return (await readJsonFile(join(this.#folder, name), List)) ?? [];
  }

  /** Hashes the copy, not the original, which may change meanwhile. */
  async #copyIn(root: string, path: string): Promise<string> {
    await using file = await openInside(root, path);
    return await this.#writeAtomically(null, (draft) => writeFile(draft, file.createReadStream()));
  }

  /** Returns the file's name, which is the hash of its content if `name` is null. */
  async #writeAtomically(name: string | null, write: (draft: string) => Promise<void>): Promise<string> {
    const draft = join(this.#folder, randomUUID());
    await mkdir(this.#folder, { recursive: true });
    try {
      await write(draft);
      const finalName = name ?? (await hashOf(draft));
      await rename(draft, join(this.#folder, finalName));
      return finalName;
    } finally {
      await rm(draft, { force: true });
    }
  }
}
