import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readOnlyLaunch } from '../../agents/index.ts';
import { confineSession } from '../sandbox/confine.ts';
import type { AllServices, ReadOnlyCopy } from '../services/services.ts';
import type { SessionRow } from '../store/sessions.ts';
import { withProgress } from '../worktree/set-up.ts';
import { beginTurn, publishStart } from './begin-turn.ts';
import { recordTurn } from './record-turn.ts';
import { type TurnParts, takeTurn } from './take-turn.ts';

const INSTRUCTIONS =
  "You answer the user's questions about work that another agent may be doing just now. You are in a throw-away copy of " +
  'its files, made when the question was asked, without ignored files or settings for agents. Its last commit holds what ' +
  'was uncommitted. You can only read: change nothing, and run only plain commands that read. Name files by their paths ' +
  'inside the repository.';

function instructionsFor({ settings }: AllServices, owner: SessionRow, [, ...others]: ReadOnlyCopy[]): string {
  const base = `The work began at commit ${owner.base_commit}.`;
  const beside = others.map(({ name, folder }) => `It also spans the repository ${name}, whose copy is at ${folder}.`);
  return [settings.get().globalSystemPrompt, INSTRUCTIONS, base, ...beside].filter(Boolean).join('\n\n');
}

/**
 * A turn of a conversation that only reads. It takes no lock and leaves no snapshot. Its agent runs as a reviewer does,
 * in a copy of the files, so it sees them hold still and cannot disturb the conversation that is writing.
 */
export async function answerSideQuestion(deps: AllServices, parts: TurnParts): Promise<void> {
  const { session, worktree, state, connection } = parts;
  const row = await session.row();
  const rows = await deps.sessionStore.repositoriesOf(row);

  async function answer(copies: ReadOnlyCopy[]): Promise<void> {
    session.output.showProgress(null);
    const [folder = '', ...otherFolders] = copies.map((copy) => copy.folder);
    const cwd = existsSync(join(folder, row.agent_folder)) ? join(folder, row.agent_folder) : folder;
    await using sandbox = await confineSession(deps, worktree.owner, {
      folder,
      readable: otherFolders,
      neverAsk: true,
      agent: { program: deps.agents.get(row.agent), cwd },
    });
    const launch = {
      ...readOnlyLaunch({ id: `question:${row.id}`, cwd, home: deps.home.root }),
      ...(sandbox && { sandbox }),
      otherFolders: cwd === folder ? otherFolders : [folder, ...otherFolders],
      model: row.model,
      effort: row.effort,
      instructions: instructionsFor(deps, rows[0], copies),
    };
    const begun = await beginTurn(deps, session, {
      startedBy: () => 'prompt',
      head: null,
      tree: null,
      launchFor: async () => ({ launch, instructionsHash: '' }),
      signal: state.signal,
    });
    if (!begun) return;
    const end = await takeTurn(deps, parts, begun, () => publishStart(session, begun.turn));
    await connection.endAgent();
    await recordTurn(deps, session, begun.turn, end, null);
  }

  await deps
    .withReadOnlyCopies(rows, withProgress(session, state, 'Copying the files'), answer)
    .finally(() => session.output.showProgress(null));
}
