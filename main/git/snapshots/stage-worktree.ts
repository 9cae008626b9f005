import { randomUUID } from 'node:crypto';
import { accessSync, constants, lstatSync, type Stats } from 'node:fs';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { HeldFile } from '../../../shared/api/changes.ts';
import { codeOf } from '../../../shared/errors.ts';
import type { Checkout } from '../commands/checkout.ts';
import { setEntries } from '../commands/private-index.ts';
import { readStatus, type StatusEntry } from '../commands/status.ts';
import { findAddedOnBranch, findDeletedOnBranch } from '../held-back/bases.ts';
import { findHeldInWorktree } from '../held-back/in-worktree.ts';
import { readIncluded } from '../held-back/included.ts';
import { onDisk, rawInput, toRaw } from '../run/raw-paths.ts';
import type { Git, RunOptions } from '../run/runner.ts';

export interface Staged {
  /** The staged paths that are new or differ from HEAD. */
  uncommitted: string[];
  heldBack: HeldFile[];
  /** The paths that could not be staged, one per line with the reason. */
  leftOut: string | null;
  /** Whether the index had conflicts, which were staged with their markers. */
  hadConflicts: boolean;
}

type Inspected = StatusEntry & { info?: Stats; fault?: string };

const INSPECTED_AT_ONCE = 500;

function inspect(root: string, entry: StatusEntry): Inspected {
  const file = onDisk(root, entry.raw);
  try {
    const info = lstatSync(file);
    if (info.isFile()) accessSync(file, constants.R_OK);
    const storable = info.isFile() || info.isSymbolicLink() || info.isDirectory();
    return storable ? { ...entry, info } : { ...entry, fault: 'it is neither a file nor a link' };
  } catch (error) {
    const code = codeOf(error);
    if (code !== 'ENOENT' && code !== 'ENOTDIR') return { ...entry, fault: `it cannot be read (${code})` };
    return { ...entry, unstaged: entry.unstaged && 'deleted' };
  }
}

/** Synchronous in small batches, which for thousands of files is several times quicker than the thread pool. */
async function inspectAll(root: string, entries: StatusEntry[]): Promise<Inspected[]> {
  const inspected: Inspected[] = [];
  for (const entry of entries) {
    if (inspected.push(entry.isGone ? entry : inspect(root, entry)) % INSPECTED_AT_ONCE === 0) await yieldToEventLoop();
  }
  return inspected;
}

/** Adds a placeholder inside each included nested repository, which makes git treat it as an ordinary folder. */
function openNestedRepositories({ git, head }: Checkout, included: Set<string>, index: RunOptions): Promise<void> {
  const folders = [...included].filter((path) => path.endsWith('/'));
  const placeholders = folders.flatMap((path) =>
    head ? { raw: toRaw(path) + randomUUID(), mode: '100644', id: head } : [],
  );
  return setEntries(git, placeholders, index);
}

/** Returns git's warnings about the paths that it will not store, such as `.GIT/x`. */
async function updateIndex(git: Git, how: string[], entries: StatusEntry[], index: RunOptions): Promise<string[]> {
  if (entries.length === 0) return [];
  const input = rawInput(entries.map(({ raw }) => raw.replace(/\/$/, '')));
  const { stderr } = await git.run(['update-index', ...how, '-z', '--stdin'], { ...index, input });
  return stderr.match(/^Ignoring path .*/gm) ?? [];
}

/**
 * Like `git add --all` on a private index, except for held-back files. Only paths that were checked are added, so a
 * file that appears meanwhile cannot slip in, and the worktree is walked once.
 */
export async function stageWorktree(checkout: Checkout, index: RunOptions): Promise<Staged | 'same-as-head'> {
  const { git } = checkout;
  const included = await readIncluded(checkout);
  await openNestedRepositories(checkout, included, index);
  const status = await readStatus(git, index);
  if (status.entries.length === 0 && status.head === checkout.head) return 'same-as-head';
  const entries = await inspectAll(git.folder, status.entries);

  const candidates = entries.flatMap(({ info, ...entry }) =>
    info && !included.has(entry.path) ? { ...entry, info } : [],
  );
  const tracked = candidates.filter(({ isNew, info }) => !isNew && info.isFile());
  const edited = await findAddedOnBranch(checkout, tracked);
  const judged = [...candidates.filter(({ isNew }) => isNew), ...edited];
  const deleted = entries.flatMap(({ isGone, raw, headBlob: id }) => (isGone && id ? { raw, id } : []));
  const held = await findHeldInWorktree(git, judged, {
    knownBlobs: [...deleted.map(({ id }) => id), ...edited.flatMap(({ headBlob }) => headBlob ?? [])],
    findDeleted: async () => [...deleted, ...(await findDeletedOnBranch(checkout))],
    signal: index.signal,
  });

  const removed = entries.filter(({ raw, unstaged }) => unstaged === 'deleted' || held.has(raw));
  const present = entries.filter(({ raw, info }) => info && !held.has(raw));
  await updateIndex(git, ['--force-remove'], removed, index);
  const changed = present.filter(({ unstaged }) => unstaged === 'changed');
  const refused = await updateIndex(git, ['--add', '--remove', '--replace'], changed, index);

  const unreadable = entries.flatMap(({ path, fault }) => (fault ? `${path}: ${fault}` : []));
  return {
    uncommitted: present.map(({ path }) => path),
    heldBack: [...held.values()],
    leftOut: [...unreadable, ...refused].join('\n') || null,
    hadConflicts: entries.some(({ isUnmerged }) => isUnmerged),
  };
}
