import { posix } from 'node:path';
import type { Range, ReviewFile, Version } from '../../../shared/api/changes.ts';
import type { Database } from '../../base/db/database.ts';
import { readAttributes } from '../../git/commands/attributes.ts';
import { readSizes } from '../../git/commands/blobs.ts';
import { type DifferentFile, type PathChange, readPathChanges } from '../../git/commands/diff.ts';
import type { Git } from '../../git/run/runner.ts';
import type { DiffSource } from './scopes.ts';
import { readViewed } from './viewed.ts';

const LOCKFILE =
  /^(?:.+\.(?:lock|lockb|lockfile)|.+[-.]lock\.(?:json|ya?ml|hcl)|npm-shrinkwrap\.json|go\.sum|Package\.resolved)$/;
const MINIFIED = /[.-]min\.(?:[cm]?js|css)$|\.(?:[cm]?js|css)\.map$/;
const MINIFIABLE = /\.(?:[cm]?js|css|json)$/;
const MINIFIED_LINE_BYTES = 2000;

function looksGenerated({ path, status, additions }: DifferentFile, size: number): boolean {
  // Only for an added file does `additions` give the line count without reading the file.
  const longLines = status === 'added' && MINIFIABLE.test(path) && size > additions * MINIFIED_LINE_BYTES;
  return longLines || MINIFIED.test(path) || LOCKFILE.test(posix.basename(path));
}

/** The size of each version, by blob id. */
export const readVersionSizes = (git: Git, changes: PathChange[]): Promise<Map<string, number>> =>
  readSizes(
    git,
    changes.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat()),
  );

/** It needs no line counts, so it can be read while git counts them. */
export const readChangedSizes = async (git: Git, range: Range): Promise<Map<string, number>> =>
  readVersionSizes(git, await readPathChanges(git, range));

/** Adds each file's sizes, and whether it is generated or marked as viewed. */
export async function describeFiles(
  db: Database,
  { git, row }: DiffSource,
  files: DifferentFile[],
  sizes: Map<string, number>,
): Promise<ReviewFile[]> {
  if (files.length === 0) return [];
  const paths = files.map(({ path }) => path);
  const [attributes, isViewed] = await Promise.all([
    readAttributes(git, paths, ['linguist-generated']),
    readViewed(db, row.id),
  ]);
  const sized = (version: Version | null): ReviewFile['after'] =>
    version && { ...version, size: sizes.get(version.id) ?? 0 };
  return files.map((file) => {
    const after = sized(file.after);
    const value = attributes.get(file.path)?.['linguist-generated'];
    const generated = value ? value !== 'unset' && value !== 'false' : looksGenerated(file, after?.size ?? 0);
    return { ...file, before: sized(file.before), after, generated, viewed: isViewed(file) };
  });
}
