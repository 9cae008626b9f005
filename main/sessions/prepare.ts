import type { Project } from '../../shared/api/projects.ts';
import { Refusal } from '../../shared/refusal.ts';
import { type Checkout, readCheckout } from '../git/checkout.ts';
import { cancelled, explain } from '../git/errors.ts';
import type { Git, Watch } from '../git/runner.ts';
import { fillSubmodules } from '../git/submodules.ts';
import { someOf } from '../lib/text.ts';
import { openProject } from '../projects/repository.ts';
import { copyIgnoredFiles } from '../worktrees/copy-files.ts';
import { runScript } from '../worktrees/run-script.ts';
import { askForSetup } from './ask-for-setup.ts';
import { scriptEnvironment } from './launch.ts';
import type { Life } from './life.ts';
import { makeWorktree, remakeWorktree } from './make-worktree.ts';
import type { Report } from './report.ts';
import { shelfOf, unshelve } from './shelved.ts';

export function watching(report: Report, { signal }: Life, title: string): Watch {
  if (signal.aborted) throw cancelled();
  report.showProgress(title);
  return { signal, onProgress: (line) => report.showProgress(`${title}: ${line}`) };
}

/** Crystal did not make it, so it cannot make it again. */
export const folderGone = (path: string): Refusal =>
  new Refusal(
    'folder_missing',
    `This conversation was in ${path}, which is gone or no longer in a repository. Put it back to go on there.`,
  );

/** What goes wrong here is worth a warning, but leaves a worktree that an agent can use. */
async function addFiles(report: Report, source: Git, worktree: Git, patterns: string[], watch: Watch): Promise<void> {
  for (const { path, reason } of await fillSubmodules(worktree, source, watch)) {
    report.warn(
      `The submodule ${path} is empty: ${reason}. Run \`git submodule update --init\` in the worktree to fill it.`,
    );
  }
  try {
    const { copied, heldBack } = await copyIgnoredFiles(report.deps.files, source, worktree, patterns);
    if (copied.length > 0) report.note({ kind: 'notice', text: `Copied ${someOf(copied)} from the project folder.` });
    if (heldBack.length > 0) {
      report.warn(
        `Not copied: ${someOf(heldBack)}. This branch does not ignore them, so they would have been committed.`,
      );
    }
  } catch (error) {
    const text = `The project's ignored files could not all be copied: ${explain(error).reason}.`;
    report.note({ kind: 'warning', text, detail: null, remedy: 'project-settings' });
  }
}

async function build(report: Report, life: Life, project: Project, script: string | null): Promise<void> {
  const { deps } = report;
  try {
    if (!script) return;
    const row = await report.row();
    const failure = await runScript(deps.supervisor, {
      script,
      cwd: row.worktree_path,
      env: await scriptEnvironment(deps, row, project),
      signal: watching(report, life, 'Running the build script').signal,
      onOutput: (text) => deps.transcript.append(report.destination, 'stdout', text),
    });
    if (!failure) return;
    throw new Refusal(
      'build_failed',
      `The project's build script ${failure.reason}. Fix it and run it again, or resume to go on without it.`,
      { detail: failure.output, remedy: 'build' },
    );
  } finally {
    // After a failure or a cancel, resuming goes on without it. Only Crystal's own end leaves it still to do.
    if (life.stoppedAs !== 'interrupted') await report.update({ setup_step: null });
  }
}

/** Does whatever set-up the session still needs, and gives the checkout that its agent is to work in. */
export async function prepare(report: Report, life: Life): Promise<Checkout> {
  const { git, projects } = report.deps;
  const row = await report.row();
  const project = await projects.get(row.project_id);
  const worktree = git.at(row.worktree_path);
  let step = row.setup_step;
  const inProject = row.is_main_repo && row.origin === 'crystal';
  const found = step === 'worktree' ? null : await (inProject ? openProject(git, project) : readCheckout(worktree));
  if (!found && row.is_main_repo) throw folderGone(row.worktree_path);
  if (found && step === null) return found;
  if (!found && (await shelfOf(report, row).holdsFiles())) {
    await unshelve(report, row);
    return prepare(report, life);
  }

  try {
    if (!found) {
      const repository = (await openProject(git, project)).git;
      const make = step === 'worktree' ? makeWorktree : remakeWorktree;
      await make(report, repository, row, watching(report, life, 'Making the worktree'));
      step = 'files';
      await report.update({ setup_step: step });
    }
    const setup = await askForSetup(
      report,
      project,
      step === 'files' ? ['copyFiles', 'buildScript'] : ['buildScript'],
      life.signal,
    );
    if (step === 'files') {
      await addFiles(
        report,
        git.at(project.path),
        worktree,
        setup.copyFiles,
        watching(report, life, 'Setting up the worktree'),
      );
      await report.update({ setup_step: 'build' });
    }
    await build(report, life, project, setup.buildScript);
  } finally {
    report.showProgress(null);
  }
  const checkout = await readCheckout(worktree);
  if (checkout) return checkout;
  throw new Refusal('worktree_failed', `The worktree at ${row.worktree_path} went away during its set-up.`, {
    remedy: 'retry',
  });
}
