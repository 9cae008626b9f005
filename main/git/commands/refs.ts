import { devNull } from 'node:os';
import { hooksOff } from '../run/config-hooks.ts';
import { nullOnGitError } from '../run/errors.ts';
import type { Git } from '../run/runner.ts';

/** Config that turns hooks off, since Crystal's own bookkeeping must not run the user's hooks. */
export const NO_HOOKS = {
  'core.hooksPath': devNull,
  ...hooksOff(['post-checkout', 'post-index-change', 'reference-transaction']),
};

export const resolveCommit = (git: Git, revision: string): Promise<string | null> =>
  git.line(['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`]).catch(nullOnGitError);

export async function listRefs(git: Git, prefix: string): Promise<string[]> {
  return (await git.line(['for-each-ref', '--format=%(refname)', prefix])).split('\n').filter(Boolean);
}

export async function setRef(git: Git, ref: string, object: string): Promise<void> {
  await git.run(['update-ref', ref, object], { config: NO_HOOKS });
}

export async function setRefs(git: Git, refs: { ref: string; object: string }[]): Promise<void> {
  const input = refs.map(({ ref, object }) => `update ${ref} ${object}\n`).join('');
  if (input) await git.run(['update-ref', '--stdin'], { config: NO_HOOKS, input });
}

export async function deleteRefs(git: Git, prefix: string): Promise<void> {
  const input = (await listRefs(git, prefix)).map((ref) => `delete ${ref}\n`).join('');
  if (input) await git.run(['update-ref', '--stdin'], { config: NO_HOOKS, input });
}
