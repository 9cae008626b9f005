import { clsx } from 'clsx';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import type { Scope } from '../../../../shared/api/changes.ts';
import { useSessionState } from '../../../core/session/open-session.ts';
import { Empty } from '../../../ui/Empty.tsx';
import { FailureNotice } from '../../../ui/Notice.tsx';
import { noteSeen } from '../actions.ts';
import { SendBar } from '../comments/SendBar.tsx';
import { useThreadKeys } from '../comments/useThreadKeys.ts';
import { Diffs } from '../diff/Diffs.tsx';
import { EvidencePanel } from '../evidence/EvidencePanel.tsx';
import { Screenshots } from '../evidence/Screenshots.tsx';
import { HeldBack } from '../HeldBack.tsx';
import { useOption } from '../pane.ts';
import { SecondOpinion } from '../second-opinion/SecondOpinion.tsx';
import { useReview, useReviewState } from '../state.ts';
import { FileTree } from './FileTree.tsx';
import { Toolbar } from './Toolbar.tsx';
import { useFileKeys } from './useFileKeys.ts';

/** The pane widths, in pixels, from which the split view fits, and from which the file tree fits beside it. */
const [widthForSplit, widthForTree] = [640, 860];

const emptyWords: Record<Scope['kind'], [title: string, text: string]> = {
  all: ['No changes yet', 'What the agent edits appears here as it works.'],
  unseen: ['Nothing new', 'What changes from now on appears here.'],
  unapproved: ['Nothing new', 'You have approved all of this work.'],
  uncommitted: ['Everything is committed', 'Edits that are not in a commit yet appear here.'],
  turns: ['No changes in this turn', 'What the agent edits appears here as it works.'],
  against: ['No difference', 'Both sessions have the same files.'],
  commit: ['This commit changes no file', 'Choose another under Commits.'],
};

const outsideWords = [
  'No changes recorded',
  'Crystal keeps the changes of turns that run while it is open. The transcript has all of the agent’s edits.',
] as const;

export function ChangesTab(): ReactNode {
  const review = useReview();
  const kind = useReviewState(({ scope }) => scope.kind);
  const failure = useReviewState((state) => state.failure);
  const loaded = useReviewState(({ changes }) => changes !== null);
  const hasFiles = useReviewState(({ files }) => files.length > 0);
  const hasComments = useReviewState(({ comments }) => comments.length > 0);
  const heldBack = useReviewState(({ changes }) => changes?.heldBack);
  const followed = useSessionState(({ session }) => session?.origin === 'outside');
  const [split] = useOption('split');
  const [folders] = useOption('folders');
  const keyHandlers = [useFileKeys(), useThreadKeys()];

  const body = useRef<HTMLDivElement>(null);
  const [breakpoint, setBreakpoint] = useState(0);
  useLayoutEffect(() => {
    const element = body.current;
    if (!element) return;
    const measure = (): void =>
      setBreakpoint([widthForTree, widthForSplit].find((least) => element.clientWidth >= least) ?? 0);
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);

  const merged = useSessionState(({ session }) => session?.merged);
  const unrecorded = useSessionState(
    ({ session }) => session?.origin === 'outside' && session.status !== 'running' && kind === 'all',
  );
  const [emptyTitle, emptyText] = unrecorded ? outsideWords : emptyWords[kind];
  const beside = breakpoint >= widthForTree;
  const onInteraction = (): void => noteSeen(review);

  return (
    <>
      <Toolbar fitsSplit={breakpoint >= widthForSplit} treeBeside={beside} />
      <div className="flex flex-col gap-2 px-3 pb-2 empty:hidden">
        <EvidencePanel />
        <Screenshots />
        <SecondOpinion sessionId={review.sessionId} />
        {heldBack && (
          <HeldBack
            sessionId={review.sessionId}
            files={heldBack}
            onChange={followed ? undefined : () => review.runtime.refresh()}
          />
        )}
        <FailureNotice failure={failure} onRetry={() => review.runtime.refresh()} />
      </div>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it only observes events from the two lists inside it */}
      <div
        ref={body}
        className={clsx('flex min-h-0 flex-1', beside && hasFiles ? 'border-t' : 'flex-col')}
        onPointerDown={onInteraction}
        onWheel={onInteraction}
        onKeyDownCapture={onInteraction}
        onKeyDown={(event) => {
          for (const handle of keyHandlers) handle(event);
        }}
      >
        {hasFiles && <FileTree folders={folders || beside} beside={beside} />}
        {loaded && !hasFiles && (
          <Empty title={merged && kind === 'all' ? 'Nothing new since the merge' : emptyTitle}>{emptyText}</Empty>
        )}
        {(hasFiles || (loaded && hasComments)) && <Diffs split={split && breakpoint >= widthForSplit} />}
      </div>
      <SendBar />
    </>
  );
}
