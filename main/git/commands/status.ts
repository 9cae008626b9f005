import { fromRaw, RAW } from '../run/raw-paths.ts';
import type { Git, RunOptions } from '../run/runner.ts';
import { SUBMODULE_MODE } from './blobs.ts';

export interface StatusEntry {
  /** An untracked nested repository ends in a slash. */
  path: string;
  raw: string;
  /** True for an untracked path, or a staged one where HEAD has no entry of that type. */
  isNew: boolean;
  /** How the worktree differs from the index. */
  unstaged: 'changed' | 'deleted' | null;
  headBlob: string | null;
  isGone: boolean;
  isUnmerged: boolean;
}

const ABSENT = '000000';

function parse(record: string): StatusEntry {
  const fields = record.split(' ');
  const [kind, [, y] = '', , inHead, , inWorktree, blob = null] = fields;
  const raw = fields.slice(kind === '?' ? 1 : kind === 'u' ? 10 : 8).join(' ');
  const named = { path: fromRaw(raw), raw, isUnmerged: kind === 'u' };
  if (kind !== '1') return { ...named, isNew: kind === '?', unstaged: 'changed', headBlob: null, isGone: false };
  const gone = inWorktree === ABSENT;
  return {
    ...named,
    isNew: !gone && (inHead === ABSENT || (inWorktree === SUBMODULE_MODE && inHead !== SUBMODULE_MODE)),
    unstaged: y === '.' ? null : y === 'D' ? 'deleted' : 'changed',
    headBlob: inHead === ABSENT ? null : blob,
    isGone: gone,
  };
}

/** Lists the paths that differ between the commit `head`, the index and the worktree, but not edits inside submodules. */
export async function readStatus(git: Git, options: RunOptions): Promise<{ head?: string; entries: StatusEntry[] }> {
  const args = ['status', '--porcelain=v2', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=dirty'];
  const records = await git.fields([...args, '--branch', '--no-ahead-behind'], { ...options, ...RAW });
  return {
    head: records[0]?.match(/^# branch\.oid (\w+)$/)?.[1],
    entries: records.filter((record) => !record.startsWith('#')).map(parse),
  };
}
