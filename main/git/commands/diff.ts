import type { ChangedFile, Range, Version } from '../../../shared/api/changes.ts';
import type { Git, RunOptions } from '../run/runner.ts';

export type DifferentFile = ChangedFile & { before: Version | null; after: Version | null };

export interface Difference {
  files: DifferentFile[];
  additions: number;
  deletions: number;
}

export interface Patch {
  patch: string;
  /** True when the patch was cut short, which is done at the end of a line. */
  truncated: boolean;
}

// A plumbing command, so that diff.noprefix, diff.external and color.ui have no effect.
const DIFF = ['diff-tree', '-r', '--find-renames'];
// Only `git diff` compares two blobs, so these flags override each setting that could change its output.
const BLOB_DIFF = ['diff', '--no-ext-diff', '--no-textconv', '--no-color', '--no-relative', '--inter-hunk-context=0'];
const READABLE = { 'core.quotePath': 'false', 'diff.suppressBlankEmpty': 'false' };
/** A user's GIT_DIFF_OPTS would override `--unified`. */
const NO_OPTIONS = { GIT_DIFF_OPTS: '' };

const STATUS: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

const whitespace = (ignored = false): string[] => (ignored ? ['--ignore-all-space'] : []);
const versionOf = (mode = '', id = ''): Version | null => (Number(mode) === 0 ? null : { id, mode });

/** Adds line counts from `--numstat -z`, which omits files that differ only in ignored whitespace. */
function withCounts(files: DifferentFile[], fields: string[]): Difference {
  const counts = new Map<string | undefined, string[]>();
  for (let at = 0; at < fields.length; at++) {
    const [, additions = '', deletions = '', path] = fields[at]?.match(/^(\S+)\t(\S+)\t(.*)$/s) ?? [];
    // For a rename, the old and new paths follow as two separate fields.
    if (!path) at += 2;
    counts.set(path || fields[at], [additions, deletions]);
  }
  const counted = files.map((file) => {
    const [additions, deletions] = counts.get(file.path) ?? [];
    return { ...file, binary: additions === '-', additions: Number(additions) || 0, deletions: Number(deletions) || 0 };
  });
  const total = (key: 'additions' | 'deletions'): number => counted.reduce((sum, file) => sum + file[key], 0);
  return { files: counted, additions: total('additions'), deletions: total('deletions') };
}

/** Maps each changed path to git's status letter, such as `A` or `D`. */
export async function changedPaths(
  git: Git,
  { from, to }: Range,
  pathspecs: string[] = [],
): Promise<Map<string, string>> {
  const fields = await git.fields([
    'diff-tree',
    '-r',
    '-z',
    '--name-status',
    '--no-renames',
    from,
    to,
    '--',
    ...pathspecs,
  ]);
  return new Map(fields.flatMap((field, at) => (at % 2 ? [[field, String(fields[at - 1])] as const] : [])));
}

export type PathChange = Pick<DifferentFile, 'path' | 'before' | 'after'>;

/** Lists each changed path with its old and new version. A rename is a deletion and an addition. */
export async function readPathChanges(git: Git, { from, to }: Range, options?: RunOptions): Promise<PathChange[]> {
  const fields = await git.fields(['diff-tree', '-r', '-z', '--raw', '--no-renames', from, to], options);
  return fields.flatMap((path, at) => {
    if (at % 2 === 0) return [];
    const [oldMode, newMode, oldId, newId] = String(fields[at - 1]).split(' ');
    return { path, before: versionOf(oldMode?.slice(1), oldId), after: versionOf(newMode, newId) };
  });
}

function parseDifference(fields: string[]): Difference {
  const files: DifferentFile[] = [];
  let at = 0;
  const next = (): string => fields[at++] ?? '';
  while (fields[at]?.startsWith(':')) {
    const [oldMode, newMode, oldId, newId, letter = ''] = next().slice(1).split(' ');
    const status = STATUS[letter.charAt(0)] ?? 'modified';
    const oldPath = status === 'renamed' ? next() : null;
    const [before, after] = [versionOf(oldMode, oldId), versionOf(newMode, newId)];
    files.push({ path: next(), oldPath, status, additions: 0, deletions: 0, binary: false, before, after });
  }
  return withCounts(files, fields.slice(at));
}

export const readDifference = async (git: Git, { from, to }: Range): Promise<Difference> =>
  parseDifference(await git.fields([...DIFF, '--raw', '--numstat', '-z', from, to]));

/** Returns the first `count` files of `readDifference`, without reading the others. */
export async function readFirstFiles(git: Git, { from, to }: Range, count: number): Promise<DifferentFile[]> {
  const files = parseDifference(await git.fields([...DIFF, '--raw', '-z', from, to])).files.slice(0, count);
  if (files.length === 0) return [];
  const paths = files.flatMap(({ path, oldPath }) => (oldPath ? [oldPath, path] : path));
  const env = { GIT_LITERAL_PATHSPECS: '1' };
  return withCounts(files, await git.fields([...DIFF, '--numstat', '-z', from, to, '--', ...paths], { env })).files;
}

/** Counts the same files' lines again, ignoring changes in whitespace. */
export async function withoutWhitespace(git: Git, { from, to }: Range, { files }: Difference): Promise<Difference> {
  return withCounts(files, await git.fields([...DIFF, ...whitespace(true), '--numstat', '-z', from, to]));
}

async function patchOf(git: Git, args: string[], maxBytes: number): Promise<Patch> {
  const { stdout, truncated } = await git.run(args, { config: READABLE, env: NO_OPTIONS, cutAtBytes: maxBytes });
  return { patch: truncated ? stdout.slice(0, stdout.lastIndexOf('\n') + 1) : stdout, truncated };
}

interface PatchOptions {
  maxBytes: number;
  ignoreWhitespace?: boolean;
}

export const readPatch = (
  git: Git,
  { from, to }: Range,
  { prefix = '', ...options }: PatchOptions & { prefix?: string },
): Promise<Patch> =>
  patchOf(
    git,
    [
      ...DIFF,
      ...whitespace(options.ignoreWhitespace),
      `--src-prefix=a/${prefix}`,
      `--dst-prefix=b/${prefix}`,
      '--patch',
      from,
      to,
      '--',
    ],
    options.maxBytes,
  );

/** Compares two blobs, either of which may be missing, with `context` lines around each change. */
export async function readBlobPatch(
  git: Git,
  blobs: [before: string | null, after: string | null],
  options: PatchOptions & { context: number },
): Promise<Patch> {
  const ids = await Promise.all(blobs.map((id) => id ?? git.line(['hash-object', '-w', '--stdin'], { input: '' })));
  const how = [...whitespace(options.ignoreWhitespace), '--diff-algorithm=myers', `--unified=${options.context}`];
  return patchOf(git, [...BLOB_DIFF, '--text', ...how, ...ids, '--'], options.maxBytes);
}
