import type { Choices } from '../../shared/api/landing.ts';
import type { ProjectSetup } from '../../shared/api/setup.ts';
import { isCancelled } from '../git/errors.ts';
import { NO_HOOKS } from '../git/refs.ts';
import type { Git } from '../git/runner.ts';
import { addWorktree } from '../git/worktree.ts';
import type { Env } from '../processes/environment.ts';
import type { SessionDeps } from '../sessions/deps.ts';
import { commitStep, findHooks, signsCommits } from './commit.ts';
import { defaultMessages } from './message.ts';
import { type Progress, type Scratch, watching } from './scratch.ts';
import { joinedMessage, rebaseSteps, type Step } from './steps.ts';
import type { Work } from './work.ts';

export interface Order extends Choices {
  work: Work;
  /** The project's own checkout. */
  repository: Git;
  setup: ProjectSetup;
  check: string | null;
  progress: Progress;
}

interface Result {
  onto: string;
  tree: string;
}

async function stepsFor(deps: SessionDeps, order: Order, { onto, tree }: Result): Promise<Step[]> {
  const { repository, work, strategy, message, progress } = order;
  const fallback = async (): Promise<string> => (await defaultMessages(deps, repository, work))[strategy];
  if (strategy === 'squash') return [{ tree, message: message ?? (await fallback()) }];

  const { steps, left } = await rebaseSteps(repository, work, onto, progress.signal);
  const last = steps.at(-1);
  if (last?.tree !== tree) steps.push({ tree, message: message ?? (joinedMessage(left) || (await fallback())) });
  else if (message) last.message = message;
  return steps;
}

async function commitAll({ git }: Scratch, steps: Step[], hooks: string | null, progress: Progress): Promise<void> {
  const waitsFor = [hooks && 'your hooks', (await signsCommits(git)) && 'your signature'].filter(Boolean).join(' and ');
  for (const [index, step] of steps.entries()) {
    const which = steps.length > 1 ? ` ${index + 1} of ${steps.length}` : '';
    await commitStep(git, step, hooks, watching(progress, `Committing${which}${waitsFor && `, with ${waitsFor}`}`));
  }
}

/** Makes the commits in a scratch worktree, and runs the check on the last of them, which it gives. */
export async function build(deps: SessionDeps, order: Order, result: Result, scratch: Scratch): Promise<string> {
  const { repository, work, setup, check, progress } = order;
  const { git } = scratch;
  const watch = watching(progress, 'Making a scratch worktree');
  const [steps, hooks] = await Promise.all([stepsFor(deps, order, result), findHooks(repository)]);
  const { hookError } = await addWorktree(repository, git.folder, { commit: result.onto }, watch);
  if (isCancelled(hookError)) throw hookError;
  const layOut = (files: string): Promise<unknown> =>
    git.run(['read-tree', '--reset', '-u', '--no-recurse-submodules', files], { ...watch, config: NO_HOOKS });

  return deps.ports.borrow(async (ports) => {
    const env: Env = {
      ...(await deps.environment()),
      ...ports,
      // The scripts are the session's code, so they get no more rights than it has.
      CRYSTAL_SESSION_ID: work.row.id,
      CRYSTAL_HOME: deps.home.root,
      CRYSTAL_PROJECT_PATH: repository.folder,
    };
    if (hooks || check) {
      await layOut(result.tree);
      await scratch.setUp(setup, env, progress);
    }
    const lenders = hooks && !setup.buildScript ? [work.row.worktree_path, repository.folder] : [];
    await scratch.borrowingDependencies(lenders, () => commitAll(scratch, steps, hooks, progress));
    const commit = await git.line(['rev-parse', 'HEAD']);
    if (!check) return commit;
    // A hook may have edited files and not staged them.
    await layOut(commit);
    await scratch.run('check', check, env, progress);
    return commit;
  });
}
