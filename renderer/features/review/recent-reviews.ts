import { useEffect, useState } from 'react';
import type { Scope } from '../../../shared/api/changes.ts';
import { useComputer } from '../../core/computer/computer.ts';
import { type OpenSession, useOpenSession } from '../../core/session/open-session.ts';
import { createReview, type Review, type ReviewState } from './state.ts';

const MOST_FILES = 2000;
const MOST_LINES = 5000;

interface Kept {
  state: Pick<ReviewState, 'changes' | 'range' | 'files' | 'comments' | 'views' | 'diffs' | 'current'>;
  anchor: Review['runtime']['anchor'];
}

/** Each lasts as long as its session is among the recent ones. */
const keptWith = new WeakMap<OpenSession, Kept>();

/** The diffs that were loaded last, as far as they fit. */
function newestOf(diffs: ReviewState['diffs']): ReviewState['diffs'] {
  let lines = 0;
  const fitting = [...diffs].toReversed().filter(([, { parsed }]) => {
    lines += parsed?.lines.length ?? 0;
    return parsed && lines <= MOST_LINES;
  });
  return new Map(fitting.toReversed());
}

function keep(open: OpenSession, { store, runtime }: Review): void {
  const { scope, changes, range, files, comments, views, diffs, current } = store.getState();
  if (scope.kind !== 'all' || !changes || files.length > MOST_FILES) return void keptWith.delete(open);
  keptWith.set(open, {
    state: { changes, range, files, comments, views, diffs: newestOf(diffs), current },
    anchor: runtime.anchor,
  });
}

/** A review of the open session. That of a recent one begins with its changes as they were left, until git has answered. */
export function useNewReview(scope: Scope | undefined): Review {
  const computer = useComputer();
  const open = useOpenSession();
  const [review] = useState(() => {
    const made = createReview(computer, open.id, scope);
    const kept = scope ? undefined : keptWith.get(open);
    if (kept) {
      made.store.setState(kept.state);
      made.runtime.anchor = kept.anchor;
    }
    return made;
  });
  useEffect(() => () => keep(open, review), [open, review]);
  return review;
}
