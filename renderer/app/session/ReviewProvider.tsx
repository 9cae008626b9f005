import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import type { Scope } from '../../../shared/api/changes.ts';
import { useConnected } from '../../core/computer/computer.ts';
import { useSubscription } from '../../core/computer/topics.ts';
import { useFirstPageShown, useOpenSession } from '../../core/session/open-session.ts';
import { usePane, useTransientState } from '../../core/window/navigation.ts';
import { chooseScope, saveSeen } from '../../features/review/actions.ts';
import { useReviewCommands } from '../../features/review/changes/useReviewCommands.ts';
import { CommitDialog } from '../../features/review/commits/CommitDialog.tsx';
import { FileLinks } from '../../features/review/editor/FileMention.tsx';
import { OpenFileDialog } from '../../features/review/editor/OpenFileDialog.tsx';
import { keepLoaded } from '../../features/review/loading.ts';
import { useOption, useRepositoryChoice, useShowTab } from '../../features/review/pane.ts';
import { useNewReview } from '../../features/review/recent-reviews.ts';
import { type Review, ReviewContext, useReview, useReviewState } from '../../features/review/state.ts';
import { usePageVisible, useTimeout, useWindowFocus } from '../../ui/hooks.ts';

/** Stepping through sessions runs no git and starts no watcher in those that are only passed. */
const DWELL_MS = 150;

function noteDiskChange({ store, runtime }: Review, onlyIgnored = false): void {
  store.setState(({ diskChanges }) => ({ diskChanges: diskChanges + 1 }));
  if (!onlyIgnored) runtime.refresh();
}

/**
 * Loads the changes and watches the worktree. It is mounted only while the pane is visible, to spare git and the disk.
 */
function LiveUpdates(): ReactNode {
  const review = useReview();
  const session = useOpenSession().store;
  const scope = useReviewState((state) => state.scope);
  const [ignoreWhitespace] = useOption('ignoreWhitespace');
  const answered = useReviewState(({ changes, failure }) => changes !== null || failure !== null);
  // Starting the file watcher reads every folder, so it waits until the first list of changes is on screen.
  const [watching, setWatching] = useState(false);
  useTimeout(() => setWatching(true), answered ? DWELL_MS : null);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new scope restarts loading, without waiting for the old scope's answer
  useEffect(() => {
    const { additions = 0, deletions = 0 } = session.getState().session ?? {};
    return keepLoaded(review, ignoreWhitespace, additions + deletions);
  }, [review, session, scope, ignoreWhitespace]);

  useSubscription('worktree', watching ? { sessionId: review.sessionId } : null, {
    event(event) {
      if (event.type === 'watching') review.store.setState({ watchProblem: event.problem });
      noteDiskChange(review, event.type === 'changed' && event.onlyIgnored);
    },
  });

  useSubscription('comments', { sessionId: review.sessionId }, { event: () => review.runtime.refresh() });

  // Session events cover changes that touch no file, such as a turn's end, and are the fallback if watching fails.
  useEffect(
    () => session.subscribe((now, before) => now.edits !== before.edits && noteDiskChange(review)),
    [review, session],
  );
  useWindowFocus(() => noteDiskChange(review));
  return null;
}

/** Saves the "Since I last looked" point when the user closes the pane, leaves the session or starts a turn. */
function useSaveSeenOnLeave(open: boolean): void {
  const review = useReview();
  const session = useOpenSession().store;
  useEffect(() => (open ? () => saveSeen(review) : undefined), [review, open]);
  useEffect(
    () =>
      session.subscribe((now, before) => {
        if (now.turnCount > before.turnCount && review.store.getState().scope.kind !== 'unseen') saveSeen(review);
      }),
    [review, session],
  );
}

function useWantedScope(): void {
  const review = useReview();
  const showTab = useEffectEvent(useShowTab());
  const wanted = useTransientState(({ wantedScope }) =>
    wantedScope?.sessionId === review.sessionId ? wantedScope.scope : null,
  );
  useEffect(() => {
    if (!wanted) return;
    chooseScope(review, wanted);
    showTab('changes');
  }, [review, wanted]);
}

function ReviewCommands(): ReactNode {
  useReviewCommands();
  return null;
}

function ReviewEffects({ alwaysOpen }: { alwaysOpen: boolean }): ReactNode {
  const open = usePane('changes').open || alwaysOpen;
  const [stayed, setStayed] = useState(false);
  useTimeout(() => setStayed(true), DWELL_MS);
  const wanted = [open, stayed, usePageVisible(), useConnected(), useFirstPageShown()].every(Boolean);
  const dialog = useReviewState((state) => state.dialog);
  // While the pane shows another of the session's repositories, that one has a provider of its own.
  const [{ id }, [shown]] = [useOpenSession(), useRepositoryChoice()];
  const isShown = !open || shown === id;
  useSaveSeenOnLeave(open && isShown);
  useWantedScope();
  return (
    <>
      {isShown && <ReviewCommands />}
      {wanted && isShown && <LiveUpdates />}
      {dialog === 'commit' && <CommitDialog />}
      {dialog === 'open-file' && <OpenFileDialog />}
    </>
  );
}

/** Provides the open session's review state to the review pane, and to links that open it. */
export function ReviewProvider({
  alwaysOpen = false,
  scope,
  children,
}: {
  alwaysOpen?: boolean;
  /** The scope to start with. */
  scope?: Scope;
  children: ReactNode;
}): ReactNode {
  const review = useNewReview(scope);
  return (
    <ReviewContext value={review}>
      <FileLinks>{children}</FileLinks>
      <ReviewEffects alwaysOpen={alwaysOpen} />
    </ReviewContext>
  );
}
