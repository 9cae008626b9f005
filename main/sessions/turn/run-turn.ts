import { launchFor } from '../agent/launch.ts';
import { sessionConfig, warnOfUnapprovedConfig } from '../agent/unapproved-config.ts';
import type { Wait } from '../gates/gate.ts';
import { admit } from '../gates/gates.ts';
import type { AllServices } from '../services/services.ts';
import { type All, type InUse, withWorktrees } from '../worktree/all.ts';
import { beginTurn, publishAndCommitStart, type StartedBy } from './begin-turn.ts';
import { prepareCheckpoint } from './checkpoint.ts';
import { beginCopies, finishCopies, type Snapshotted, withDifferences } from './other-repositories.ts';
import { recordTurn } from './record-turn.ts';
import { answerSideQuestion } from './side-question.ts';
import { snapshotAndCommit } from './snapshot-and-commit.ts';
import { type TurnParts, takeTurn } from './take-turn.ts';

async function snapshotAll(deps: AllServices, all: All<InUse>, signal: AbortSignal): Promise<All<Snapshotted>> {
  const snapshot = async ({ worktree, checkout }: InUse): Promise<Snapshotted> => {
    const [before] = await Promise.all([
      worktree.snapshotBeforeTurn(checkout, signal),
      deps.sandboxes.beginTurn(worktree.owner.id),
    ]);
    return { worktree, checkout, before };
  };
  const [first, ...others] = all;
  return Promise.all([snapshot(first), ...others.map(snapshot)]);
}

/** One turn, from start to end. Returns the reason to wait if a gate held the prompt, and otherwise null. */
export async function runTurn(deps: AllServices, parts: TurnParts): Promise<Wait | null> {
  const { session, worktree, state, connection, gates, takeOverTerminal } = parts;
  const startedBy = (): StartedBy =>
    takeOverTerminal ? 'take-over' : connection.hasUnpromptedTurn ? 'agent' : 'prompt';

  // 1. Admit. Only prompts go through the gates: any other turn is already under way, or is the user's own.
  const candidate = { session, connection, signal: state.signal };
  if (startedBy() === 'prompt') {
    const wait = await admit(gates, candidate);
    if (wait || state.paused) return wait;
  } else for (const gate of gates) await gate.pass?.(candidate);
  if (session.readOnly) return answerSideQuestion(deps, parts).then(() => null);
  if (takeOverTerminal) await connection.endAgent();

  await withWorktrees(await parts.worktrees(), state, async (all) => {
    // 2. Snapshot the files, then move the prompt from the queue into a stored turn.
    const { signal } = state;
    const [{ checkout, before }, ...others] = await snapshotAll(deps, all, signal);
    const begun = await beginTurn(deps, session, {
      startedBy,
      head: checkout.head,
      tree: before.tree,
      launchFor: async (row, project) =>
        launchFor(deps, row, project, await sessionConfig(deps, { row, project }, worktree, before)),
      signal,
    });
    if (!begun) return;
    const { turn } = begun;
    const copies = await beginCopies(deps, begun, others);

    // 3. Run the agent.
    using _writing = worktree.giveTo(session);
    const end = await takeTurn(deps, parts, begun, () =>
      publishAndCommitStart(deps, parts, turn, { checkout, ...before }),
    );

    // 4. Snapshot again and commit. An interrupted turn makes no commit, since a hook could keep Crystal from closing.
    const committing = end.outcome === 'interrupted' ? null : { begun, signal: state.signal };
    const elsewhere = await finishCopies(deps, copies, end.outcome, committing);
    const makeCommit = committing && (await prepareCheckpoint(deps, session, begun, state.signal));
    const changes = await snapshotAndCommit(deps, parts, turn, {
      before,
      commit: makeCommit,
      continues: begun.prompt?.continues,
    });
    // The agent may have edited its own settings during the turn.
    if (changes && committing) {
      const config = sessionConfig(deps, begun, worktree, changes.files);
      await session.logFailure(config.then((now) => warnOfUnapprovedConfig(deps, session, begun.row, now)));
    }

    // 5. Record the outcome, the diff and the session's new status, in one transaction.
    await recordTurn(deps, session, turn, end, withDifferences(changes, elsewhere));
  });
  return null;
}
