import { createContext, use } from 'react';
import { createStore, type StoreApi, useStore } from 'zustand';
import type { Changes, Range, ReviewFile, Scope } from '../../../shared/api/changes.ts';
import type { Comment, Side } from '../../../shared/api/comments.ts';
import type { Failure } from '../../../shared/api/common.ts';
import type { CodeQuery } from '../../../shared/api/files.ts';
import type { Computer } from '../../core/computer/computer.ts';
import type { ParsedFile } from '../../ui/diff/lines.ts';

import type { Anchor } from '../../ui/useAnchoredList.ts';

/** A range of unchanged lines. It uses the old file's line numbers, which do not move as the agent edits. */
export interface LineRange {
  from: number;
  to: number;
}

/** What the user has chosen for one file. */
export interface FileView {
  folded?: boolean;
  /** The user asked to see the diff of a large or generated file. */
  shown?: boolean;
  expanded?: LineRange[];
}

/** A file's diff. It stays on screen while a newer one loads, so it records which versions it compares. */
export interface LoadedDiff {
  file: ReviewFile;
  range: Range;
  ignoreWhitespace: boolean;
  parsed: ParsedFile | null;
  truncated: boolean;
  failure: Failure | null;
}

/** Selected lines on one side of one file. `anchor` is where the selection began, and the arrow keys move `head`. */
export interface Selection {
  path: string;
  side: Side;
  anchor: number;
  head: number;
}

export interface ReviewState {
  scope: Scope;
  /** Null until the scope's first whole list. The first `files` of a long one may be there before it. */
  changes: Omit<Changes, 'files' | 'range'> | null;
  files: ReviewFile[];
  range: Range | null;
  comments: Comment[];
  /** The id of the comment that last had the focus, which the palette acts on. */
  currentThread: string | null;
  /** The id of a comment whose card takes the focus once it is drawn. */
  threadToFocus: string | null;
  failure: Failure | null;
  /** Both maps are keyed by the file's path. */
  views: ReadonlyMap<string, FileView>;
  diffs: ReadonlyMap<string, LoadedDiff>;
  /** The path of the file that the keys and the palette act on. */
  current: string | null;
  selection: Selection | null;
  /** A file, or a comment or line in one, that the diffs should scroll to. */
  wanted: { path: string; comment?: string; line?: { side: Side; number: number } } | null;
  /** Incremented whenever a file may have changed, including one that git ignores. */
  diskChanges: number;
  /** Why the file watcher is not running, if it is not. */
  watchProblem: string | null;
  dialog: 'commit' | 'open-file' | null;
  /** Where the editor should put its cursor. */
  wantedLine: { line: number | null; column?: number } | null;
  /** The next five are the Files tab's. They are kept here, so that it is as it was left after a look at a file. */
  openFolders: ReadonlySet<string>;
  treeCursor: string | null;
  codeQuery: CodeQuery;
  matchCursor: number;
  focusCodeQuery: boolean;
  undoRevert: (() => void) | null;
}

/** The review state of the open session. It outlives the pane, which is remounted when it is widened. */
export interface Review {
  computer: Computer;
  sessionId: string;
  store: StoreApi<ReviewState>;
  /** Mutable state that causes no re-render. */
  runtime: {
    anchor: Anchor | null;
    /** The changes as they were when the user last scrolled or clicked in them. */
    seenRange: Range | null;
    /** Incremented by each local change, so that an answer which was requested before it is dropped. */
    revision: number;
    /** The comment whose field takes the focus when it appears. */
    focus: string | null;
    refresh(): void;
  };
}

export const emptyScope = {
  changes: null,
  files: [],
  range: null,
  failure: null,
  views: new Map(),
  diffs: new Map(),
  current: null,
  selection: null,
  wanted: null,
} satisfies Partial<ReviewState>;

export const createReview = (computer: Computer, sessionId: string, scope: Scope = { kind: 'all' }): Review => ({
  computer,
  sessionId,
  store: createStore<ReviewState>(() => ({
    ...emptyScope,
    scope,
    comments: [],
    currentThread: null,
    threadToFocus: null,
    diskChanges: 0,
    watchProblem: null,
    dialog: null,
    wantedLine: null,
    openFolders: new Set(),
    treeCursor: null,
    codeQuery: { query: '', regex: false, matchCase: false },
    matchCursor: 0,
    focusCodeQuery: false,
    undoRevert: null,
  })),
  runtime: { anchor: null, seenRange: null, revision: 0, focus: null, refresh: () => {} },
});

export const ReviewContext = createContext<Review | null>(null);

export function useReview(): Review {
  const review = use(ReviewContext);
  if (!review) throw new Error('This component needs Reviewing around it.');
  return review;
}

export const useReviewState = <Value>(select: (state: ReviewState) => Value): Value =>
  useStore(useReview().store, select);

export const isFolded = (file: ReviewFile, view: FileView | undefined): boolean => view?.folded ?? file.viewed;

export const currentFile = ({ files, current }: ReviewState): ReviewFile | undefined =>
  files.find(({ path }) => path === current) ?? files[0];
