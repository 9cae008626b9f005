import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../shared/refusal.ts';
import { describeExit, exitOf } from '../lib/child.ts';
import { exists } from '../lib/paths.ts';
import { shellCommand } from '../processes/shell-command.ts';
import type { SessionDeps } from './deps.ts';
import type { SessionRow } from './store.ts';

/** A command that cannot run fails at once. One that is still going after this is the editor itself. */
const FAILS_WITHIN_MS = 1500;

/** The editor is the user's, so it is not supervised: it outlives the session and Crystal. */
export async function openInEditor({ projects, environment }: SessionDeps, row: SessionRow): Promise<void> {
  const { openIdeCommand } = await projects.get(row.project_id);
  const remedy = 'project-settings';
  if (!openIdeCommand)
    throw new Refusal('no_editor', 'Give the project an editor command, such as `code .`.', { remedy });
  if (!(await exists(row.worktree_path))) {
    throw new Refusal(
      'no_worktree',
      'This session has no worktree now. Restore it, or send a prompt to make it again.',
    );
  }
  const env = await environment();
  const { command, args } = shellCommand(openIdeCommand, env);
  const child = spawn(command, args, {
    cwd: row.worktree_path,
    env,
    detached: process.platform !== 'win32',
    stdio: 'ignore',
  });
  child.unref();
  const exit = await Promise.race([exitOf(child), sleep(FAILS_WITHIN_MS, null)]);
  if (!exit || exit.code === 0) return;
  const what = exit.code === 127 ? 'was not found' : describeExit(exit);
  throw new Refusal(
    'editor_failed',
    `The editor command \`${openIdeCommand}\` ${what}. Correct it in the project settings.`,
    {
      remedy,
    },
  );
}
