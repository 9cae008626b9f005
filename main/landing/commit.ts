import { constants } from 'node:fs';
import { access } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Refusal } from '../../shared/refusal.ts';
import { NO_IDENTITY } from '../git/commit.ts';
import { GitError } from '../git/errors.ts';
import { NO_HOOKS } from '../git/refs.ts';
import { hasIdentity } from '../git/repository.ts';
import type { Git, Watch } from '../git/runner.ts';
import type { Step } from './steps.ts';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];
/** So that git's words for a failed signature can be known. */
const IN_ENGLISH = { LANGUAGE: 'en' };

/**
 * The folder of the project's own commit hooks, if it has any. A relative `core.hooksPath` would otherwise be looked
 * for in the scratch worktree, where it may be missing, or changed by the very work that it is to judge.
 */
export async function findHooks(project: Git): Promise<string | null> {
  const folder = resolve(project.folder, await project.line(['rev-parse', '--git-path', 'hooks']));
  const runnable = COMMIT_HOOKS.map((hook) => access(join(folder, hook), constants.X_OK));
  return Promise.any(runnable).then(
    () => folder,
    () => null,
  );
}

export const signsCommits = async (git: Git): Promise<boolean> =>
  (await git.lineOrNull(['config', '--type=bool', 'commit.gpgsign'])) === 'true';

async function notCommitted(git: Git, error: unknown): Promise<never> {
  if (!(error instanceof GitError)) throw error;
  const { reason, detail } = error;
  if (!(await hasIdentity(git))) throw new Refusal('no_identity', `Nothing was changed: ${NO_IDENTITY}.`, { detail });
  const signing = /failed to sign|failed to write commit object|signingkey/.test(detail ?? '');
  if (error.message.startsWith('git commit-tree') ? await signsCommits(git) : signing) {
    const message = `The commit could not be signed: ${reason}. Nothing was changed. Make sure that \`git commit -S\` works, then try again.`;
    throw new Refusal('signing_failed', message, { detail });
  }
  const message = `Git or one of the repository's hooks refused the commit: ${reason}. Nothing was changed.`;
  throw new Refusal('commit_refused', message, { detail });
}

/** Commits in a scratch worktree as the user would, with their hooks and signing. */
export async function commitStep(git: Git, step: Step, hooks: string | null, watch: Watch): Promise<void> {
  const { signal } = watch;
  await git.run(['read-tree', '--reset', '-u', '--no-recurse-submodules', step.tree], { config: NO_HOOKS, signal });
  await git
    .run(['commit', '--quiet', '--allow-empty', '--allow-empty-message', '--cleanup=whitespace', '--file=-'], {
      ...watch,
      config: hooks ? { 'core.hooksPath': hooks } : {},
      env: { ...step.author, ...IN_ENGLISH },
      input: step.message,
    })
    .catch((error) => notCommitted(git, error));
}

/** As a rebase writes a commit: signed if the user signs, and with no hook. */
export async function writeCommit(git: Git, step: Step, parents: string[], watch: Watch): Promise<string> {
  const options = [...((await signsCommits(git)) ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent])];
  return git
    .line(['commit-tree', ...options, step.tree], { ...watch, env: step.author, input: `${step.message}\n` })
    .catch((error) => notCommitted(git, error));
}
