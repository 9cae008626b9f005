import type { Checkout } from '../commands/checkout.ts';
import { checkMayMove, moveCurrentBranch } from '../commands/current-branch.ts';
import { COMMIT_HOOKS, findHooks } from '../commands/hooks.ts';
import type { Git, RunOptions } from '../run/runner.ts';

const COMMIT = ['commit', '--quiet', '--cleanup=whitespace', '--file=-'];

export const signsCommits = async (git: Git): Promise<boolean> =>
  (await git.lineOrNull(['config', '--type=bool', '--get', 'commit.gpgsign'])) === 'true';

export interface CommitConfig {
  hasHooks: boolean;
  signs: boolean;
}

export async function readCommitConfig(git: Git): Promise<CommitConfig> {
  const [hooks, signs] = await Promise.all([
    findHooks(git, [...COMMIT_HOOKS, 'reference-transaction']),
    signsCommits(git),
  ]);
  return { hasHooks: hooks !== null, signs };
}

/**
 * Commits the index, which holds `tree`, with the user's name, hooks and signature. In a sandboxed worktree the hooks
 * run in the sandbox, where there are no keys, so the commit is signed afterwards.
 */
export async function commitAsUser(
  checkout: Checkout,
  { hasHooks, signs }: CommitConfig,
  tree: string,
  message: string,
  options: RunOptions,
): Promise<void> {
  const { git, head } = checkout;
  if (hasHooks && !(await git.sandboxed())) return void (await git.run(COMMIT, { ...options, input: message }));

  await checkMayMove(checkout);
  const tidied = message.includes('\n')
    ? (await git.run(['stripspace'], { input: message })).stdout
    : `${message.trimEnd()}\n`;
  const write = (files: string, input: string): Promise<string> => {
    const args = ['commit-tree', ...(signs ? ['-S'] : []), ...(head ? ['-p', head] : []), files];
    return git.line(args, { signal: options.signal, input });
  };
  const reason = `commit: ${tidied.split('\n')[0]}`;
  // Unlike `git commit`, this neither looks at every file again nor needs a sandbox.
  if (!hasHooks) return moveCurrentBranch(checkout, { from: head, to: await write(tree, tidied) }, reason);

  await git.run([...COMMIT, '--no-gpg-sign'], { ...options, input: message });
  if (!signs) return;
  const log = ['log', '-1', '-z', '--no-show-signature', '--format=%H%x00%T%x00%B', 'HEAD', '--'];
  const [unsigned = '', files = '', text = ''] = await git.fields(log);
  const signed = await write(files, text).catch(async (error) => {
    if (head) await moveCurrentBranch(checkout, { from: unsigned, to: head }, 'reset: Not signed');
    throw error;
  });
  await moveCurrentBranch(checkout, { from: unsigned, to: signed }, reason);
}
