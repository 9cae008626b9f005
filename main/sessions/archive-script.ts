import { messageOf, Refusal } from '../../shared/refusal.ts';
import { awaitsAnswer } from '../../shared/run-commands.ts';
import { isCancelled } from '../git/errors.ts';
import { exists } from '../lib/paths.ts';
import { readSetup } from '../projects/setup/setup.ts';
import { lastLine, runScript } from '../worktrees/run-script.ts';
import { scriptEnvironment } from './launch.ts';
import type { Report } from './report.ts';
import type { SessionRow } from './store.ts';

const RUNNING = 'Running the archive script';

/** The transcript gets it too, so that the way out is still there once a toast has gone. */
async function notArchived(
  report: Report,
  code: string,
  cause: string,
  detail: string | null = null,
): Promise<Refusal> {
  const text = `The session was not archived, and nothing was lost. ${cause}, or archive without the script.`;
  const remedy = 'skip-archive-script';
  report.note({ kind: 'warning', text, detail, remedy });
  await report.deps.transcript.flush();
  return new Refusal(code, text, { detail, remedy });
}

/** The script undoes a worktree's set-up, so it never runs in the user's own checkout, or where there was none. */
export async function archiveScriptOf(report: Report, row: SessionRow): Promise<string | null> {
  const neverSetUp = row.setup_step === 'worktree' || row.setup_step === 'files';
  if (row.is_main_repo || neverSetUp || !(await exists(row.worktree_path))) return null;
  const setup = await readSetup(report.deps.projects, row.project_id);
  if (!awaitsAnswer(setup, 'archiveScript')) return setup.archiveScript;
  const fault = setup.file?.fault;
  if (fault) throw await notArchived(report, 'setup_unreadable', `${fault} Correct it`);
  const cause =
    'crystal.json has an archive script, and is not approved as it is now. Review it in the project settings';
  throw await notArchived(report, 'setup_unapproved', cause);
}

/** Throws unless the script ran to a good end. */
export async function runArchiveScript(report: Report, script: string, signal: AbortSignal): Promise<void> {
  const { deps } = report;
  const row = await report.row();
  const env = await scriptEnvironment(deps, row, await deps.projects.get(row.project_id));
  const onOutput = (text: string): void => report.showProgress([RUNNING, lastLine(text)].filter(Boolean).join(': '));
  // What the script takes down, the build script must put back when the session is restored.
  await report.update({ setup_step: 'build' });
  report.showProgress(RUNNING);
  const failure = await runScript(deps.supervisor, { script, cwd: row.worktree_path, env, signal, onOutput })
    .catch((error) => ({ output: null, reason: isCancelled(error) ? null : `could not start (${messageOf(error)})` }))
    .finally(() => report.showProgress(null));
  if (!failure) return report.note({ kind: 'notice', text: 'Ran the archive script.' });
  await report.update({ setup_step: row.setup_step });
  const { reason, output } = failure;
  if (!reason)
    throw await notArchived(report, 'archive_cancelled', 'Its archive script was cancelled. Archive it again');
  throw await notArchived(report, 'archive_script_failed', `Its archive script ${reason}. Fix that`, output);
}
