import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Range } from '../../shared/api/changes.ts';
import { versionAt } from '../git/blobs.ts';
import { nullIfRefused } from '../git/errors.ts';
import { NO_HOOKS, resolveCommit } from '../git/refs.ts';
import type { Git } from '../git/runner.ts';
import { headOfSnapshot, keepSnapshot } from '../git/snapshot.ts';
import { refsOf } from '../sessions/own-work.ts';

const refOf = (sessionId: string): string => `${refsOf(sessionId)}seen`;

/** Kept as one commit on top of where the session's work began, so that it can later be moved onto a newer base. */
export async function markSeen(git: Git, sessionId: string, { from, to }: Range): Promise<void> {
  await keepSnapshot({ git, head: await resolveCommit(git, from) }, `${to}^{tree}`, refOf(sessionId));
}

/** `tree`, with these paths as they are in `source`. */
async function withPathsOf(git: Git, tree: string, source: string, paths: string[]): Promise<string> {
  let input = '';
  for (const path of paths) {
    const { mode, id } = (await versionAt(git, source, path)) ?? { mode: '0', id: tree };
    input += `${mode} ${id}\t${path}\0`;
  }
  const index = join(git.scratch, randomUUID());
  const options = { config: { ...NO_HOOKS, 'core.splitIndex': 'false' }, env: { GIT_INDEX_FILE: index } };
  try {
    await git.run(['read-tree', tree], options);
    await git.run(['update-index', '-z', '--index-info'], { ...options, input });
    return await git.line(['write-tree'], options);
  } finally {
    await rm(index, { force: true });
  }
}

/**
 * The files that the user last saw, with what `base` has gained since merged in, so that the base's work does not show
 * as the session's. A file where the two conflict stays as it was seen. Null if the user has never looked.
 */
export async function lastSeen(git: Git, sessionId: string, base: string): Promise<string | null> {
  const seen = await resolveCommit(git, refOf(sessionId));
  if (!seen || (await headOfSnapshot(git, seen)) === base) return seen;
  const merge = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', seen, base];
  // Refused when the two share no history.
  const [tree, ...conflicts] = (await git.fields(merge, { answers: [1] }).catch(nullIfRefused)) ?? [];
  if (!tree) return seen;
  return conflicts.length > 0 ? withPathsOf(git, tree, seen, conflicts) : tree;
}
