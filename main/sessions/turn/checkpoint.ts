import type { Project } from '../../../shared/api/projects.ts';
import { hideSecrets } from '../../../shared/util/secret-text.ts';
import { headline } from '../../base/lib/text.ts';
import type { Checkout } from '../../git/commands/checkout.ts';
import { resolveCommit } from '../../git/commands/refs.ts';
import { commitFiles, type FilesToCommit, NO_IDENTITY } from '../../git/committing/commit.ts';
import { isCancelled } from '../../git/run/errors.ts';
import { withProjectHooks } from '../../git/worktrees/project-hooks.ts';
import { firstUserMessage } from '../history/conversation.ts';
import type { LiveSession } from '../live/live-session.ts';
import type { Services } from '../services/services.ts';
import type { SessionRow } from '../store/sessions.ts';
import { commitSettingsOf } from '../store/view.ts';
import type { BegunTurn } from './begin-turn.ts';

const SUBJECT_CHARS = 100;
const STILL_THERE = 'The changes are still in the worktree.';
/** Progress shows only for a slow commit, so that quick ones do not flicker. */
const SHOW_AFTER_MS = 500;

interface Uncommitted extends FilesToCommit {
  checkout: Checkout;
}

/** Does what the commit mode says with the files that a turn left uncommitted. Returns the commit's message, if any. */
export type Checkpoint = (files: Uncommitted) => Promise<string | null>;

export async function prepareCheckpoint(
  { db, turns }: Services<'db' | 'turns'>,
  session: LiveSession,
  { turn, prompt, project }: BegunTurn,
  signal: AbortSignal,
): Promise<Checkpoint> {
  // A commit is named after what the user typed, not after Crystal's request to continue.
  const typed = prompt?.continues ? await turns.lastPrompt(turn.sessionId, { typed: true }) : prompt;
  const text = typed?.text ?? (await db.read((reader) => firstUserMessage(reader, turn)));
  // Read again, because the commit mode may have changed during the turn.
  const row = await session.row();
  return (files) => commitCheckpoint(session, { ...files, row, project, prompt: text, signal });
}

async function commitCheckpoint(
  session: LiveSession,
  work: Uncommitted & { row: SessionRow; project: Project; prompt: string; signal: AbortSignal },
): Promise<string | null> {
  const { row, project, checkout, prompt, signal } = work;
  const { mode, prefix } = commitSettingsOf(row);
  if (mode === 'structured') session.transcript.warn('This turn left work uncommitted. Ask the agent to commit it.');
  if (mode !== 'checkpoint' || row.is_main_repo) return null;

  const subject =
    headline(hideSecrets(headline(prompt, 4 * SUBJECT_CHARS)), SUBJECT_CHARS) ||
    `turn ${session.transcript.destination.turn?.number}`;
  const message = `${prefix ?? project.commitCheckpointPrefix}${subject}`;
  const timer = setTimeout(() => session.output.showProgress('Committing a checkpoint'), SHOW_AFTER_MS);
  const onProgress = (line: string): void => session.output.showProgress(`Committing a checkpoint: ${line}`);
  /** Whether the commit exists despite an error. A failed or cancelled `post-commit` hook does not undo it. */
  async function madeAnyway(what: string): Promise<boolean> {
    const made = (await resolveCommit(checkout.git, 'HEAD')) !== checkout.head;
    if (made) session.transcript.warn(`The checkpoint was made, but ${what}.`);
    return made;
  }
  try {
    const git = await withProjectHooks(checkout.git, project.path);
    const result = await commitFiles({ ...checkout, git }, work, message, { signal, onProgress });
    switch (result.kind) {
      case 'committed':
        return message;
      case 'busy':
        session.transcript.warn(`No checkpoint was made, because a ${result.operation} is under way. ${STILL_THERE}`);
        break;
      case 'no-identity':
        session.transcript.warn(`No checkpoint was made: ${NO_IDENTITY}. ${STILL_THERE}`, result.error.detail);
        break;
      case 'refused':
        if (await madeAnyway(result.error.reason)) return message;
        session.transcript.warn(
          `No checkpoint was made, because git or one of the repository's hooks refused it: ${result.error.reason}. ` +
            `${STILL_THERE} Fix that, or ask the agent to, and the next checkpoint will take them.`,
          result.error.detail,
        );
    }
  } catch (error) {
    if (!isCancelled(error)) throw error;
    if (await madeAnyway('its last hook was cancelled')) return message;
    session.transcript.warn(`The checkpoint was cancelled. ${STILL_THERE}`);
  } finally {
    clearTimeout(timer);
    session.output.showProgress(null);
  }
  return null;
}
