import { posix } from 'node:path';
import type { ReviewFile, Version } from '../../shared/api/changes.ts';
import type { Database } from '../db/database.ts';
import { readSizes } from '../git/blobs.ts';
import type { DifferentFile } from '../git/diff.ts';
import type { Git } from '../git/runner.ts';
import type { Source } from './scopes.ts';
import { readViewed } from './viewed.ts';

const LOCKFILE =
  /^(?:.+\.(?:lock|lockb|lockfile)|.+[-.]lock\.(?:json|ya?ml|hcl)|npm-shrinkwrap\.json|go\.sum|Package\.resolved)$/;
const MINIFIED = /[.-]min\.(?:[cm]?js|css)$|\.(?:[cm]?js|css)\.map$/;
const MINIFIABLE = /\.(?:[cm]?js|css|json)$/;
const MINIFIED_LINE_BYTES = 2000;

function looksGenerated({ path, status, additions }: DifferentFile, size: number): boolean {
  // Only of a new file is it known, without reading it, how many lines it has.
  const longLines = status === 'added' && MINIFIABLE.test(path) && size > additions * MINIFIED_LINE_BYTES;
  return longLines || MINIFIED.test(path) || LOCKFILE.test(posix.basename(path));
}

/** What `.gitattributes` says, for the paths it speaks of. */
async function readGeneratedMarks(git: Git, paths: string[]): Promise<Map<string | undefined, boolean>> {
  const input = paths.map((path) => `${path}\0`).join('');
  const fields = await git.fields(['check-attr', '-z', '--stdin', 'linguist-generated'], { input });
  const marks = new Map<string | undefined, boolean>();
  for (let at = 0; at < fields.length; at += 3) {
    const value = fields[at + 2];
    if (value !== 'unspecified') marks.set(fields[at], value !== 'unset' && value !== 'false');
  }
  return marks;
}

/** Adds what decides how each file is shown. */
export async function describeFiles(db: Database, { git, row }: Source, files: DifferentFile[]): Promise<ReviewFile[]> {
  if (files.length === 0) return [];
  const ids = files.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat());
  const paths = files.map(({ path }) => path);
  const [sizes, marks, isViewed] = await Promise.all([
    readSizes(git, ids),
    readGeneratedMarks(git, paths),
    readViewed(db, row.id),
  ]);
  const sized = (version: Version | null): ReviewFile['after'] =>
    version && { ...version, size: sizes.get(version.id) ?? 0 };
  return files.map((file) => {
    const after = sized(file.after);
    const generated = marks.get(file.path) ?? looksGenerated(file, after?.size ?? 0);
    return { ...file, before: sized(file.before), after, generated, viewed: isViewed(file) };
  });
}
