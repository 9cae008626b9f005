import type { ChangedFile, Range } from '../../shared/api/changes.ts';
import type { Git } from './runner.ts';

export interface Difference {
  files: ChangedFile[];
  additions: number;
  deletions: number;
}

// Plumbing, so that diff.noprefix, diff.external and color.ui have no say.
const DIFF = ['diff-tree', '-r', '--find-renames'];
const READABLE = { 'core.quotePath': 'false', 'diff.suppressBlankEmpty': 'false' };

const STATUS: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** Reads `--raw --numstat -z`: every file's status, then every file's counts in the same order. */
export function parseDifference(fields: string[]): Difference {
  const files: ChangedFile[] = [];
  let at = 0;
  const next = (): string => fields[at++] ?? '';
  while (fields[at]?.startsWith(':')) {
    const status = STATUS[next().split(' ')[4]?.charAt(0) ?? ''] ?? 'modified';
    const oldPath = status === 'renamed' ? next() : null;
    files.push({ path: next(), oldPath, status, additions: 0, deletions: 0, binary: false });
  }
  for (const file of files) {
    const [additions, deletions] = next().split('\t');
    if (file.status === 'renamed') at += 2;
    file.binary = additions === '-';
    file.additions = Number(additions) || 0;
    file.deletions = Number(deletions) || 0;
  }
  const total = (key: 'additions' | 'deletions'): number => files.reduce((sum, file) => sum + file[key], 0);
  return { files, additions: total('additions'), deletions: total('deletions') };
}

export async function readDifference(git: Git, { from, to }: Range): Promise<Difference> {
  return parseDifference(await git.fields([...DIFF, '--raw', '--numstat', '-z', from, to]));
}

/** A truncated patch ends at a whole line. */
export async function readPatch(
  git: Git,
  { from, to }: Range,
  { paths = [], maxBytes }: { paths?: string[]; maxBytes: number },
): Promise<{ patch: string; truncated: boolean }> {
  const { stdout, truncated } = await git.run([...DIFF, '--patch', from, to, '--', ...paths], {
    config: READABLE,
    env: { GIT_LITERAL_PATHSPECS: '1' },
    cutAtBytes: maxBytes,
  });
  return { patch: truncated ? stdout.slice(0, stdout.lastIndexOf('\n') + 1) : stdout, truncated };
}
