import type { Range, ReviewFile } from '../../../shared/api/changes.ts';
import { toFailure } from '../../../shared/errors.ts';
import { parseFile } from '../../ui/diff/lines.ts';
import { chooseScope } from './actions.ts';
import { needsLines } from './file-kinds.ts';
import type { LoadedDiff, Review, ReviewState } from './state.ts';

/** The most diffs kept in memory. The oldest are dropped first. */
const mostDiffs = 300;
const loadsAtOnce = 4;
/** Git takes a noticeable time to count this many changed lines. */
const manyLines = 20_000;

const isSameChange = (a: ReviewFile, b: ReviewFile): boolean =>
  a.oldPath === b.oldPath &&
  (['before', 'after'] as const).every((side) => a[side]?.id === b[side]?.id && a[side]?.mode === b[side]?.mode);

/** Merges in a new file list. An unchanged file keeps its object, so that it is not laid out again. */
function withFiles(state: ReviewState, listed: ReviewFile[]): Pick<ReviewState, 'files' | 'diffs'> {
  const known = new Map(state.files.map((file) => [file.path, file]));
  const files = listed.map((file) => {
    const old = known.get(file.path);
    const facts = ['viewed', 'generated', 'additions', 'deletions'] as const;
    return old && isSameChange(old, file) && facts.every((fact) => old[fact] === file[fact]) ? old : file;
  });
  const shown = new Set(
    files.filter((file) => needsLines(file, state.views.get(file.path) ?? {})).map(({ path }) => path),
  );
  return { files, diffs: new Map([...state.diffs].filter(([path, diff]) => shown.has(path) && !diff.failure)) };
}

async function loadList(review: Review, ignoreWhitespace: boolean, isStale: () => boolean): Promise<void> {
  const { computer, sessionId, store } = review;
  try {
    const { scope } = store.getState();
    const { files, range, ...changes } = await computer.call('changes.list', { sessionId, scope, ignoreWhitespace });
    const comments = await computer.call('comments.list', { sessionId, range });
    if (!isStale())
      store.setState((state) => ({ ...withFiles(state, files), range, changes, comments, failure: null }));
  } catch (error) {
    const failure = toFailure(error);
    if (isStale() || failure.code === 'disconnected') return;
    // The chosen turn was removed by a rewind, so fall back to all changes.
    if (failure.code === 'unknown_turn') chooseScope(review, { kind: 'all' });
    else store.setState({ failure });
  }
}

/** Shows the top of a long diff. A failure is left to the whole list, which follows. */
async function loadFirstFiles(review: Review, isStale: () => boolean): Promise<void> {
  const { computer, sessionId, store } = review;
  const first = await computer.call('changes.firstFiles', { sessionId }).catch(() => null);
  if (!first?.range) return;
  const top = first.files.find((file) => !file.viewed && needsLines(file, {}));
  const diffs = new Map(top && [[top.path, await readDiff(review, top, first.range, false)]]);
  if (!isStale()) store.setState({ ...first, diffs });
}

/**
 * Loads the file list now and on each `runtime.refresh()`, one load at a time. Returns the function that stops.
 * `changedLines` is the size that all the session's work had when it was last counted.
 */
export function keepLoaded(review: Review, ignoreWhitespace: boolean, changedLines: number): () => void {
  const { runtime, store } = review;
  let [stopped, running, again] = [false, false, false];
  async function refresh(): Promise<void> {
    again = true;
    if (running) return;
    running = true;
    const { scope, range } = store.getState();
    if (!range && scope.kind === 'all' && !ignoreWhitespace && changedLines >= manyLines)
      await loadFirstFiles(review, () => stopped);
    while (again && !stopped) {
      again = false;
      const [revision, began] = [runtime.revision, performance.now()];
      await loadList(review, ignoreWhitespace, () => stopped || revision !== runtime.revision);
      // If files keep changing, pause for as long as the load took, so that git is busy at most half the time.
      if (again) await new Promise((done) => setTimeout(done, performance.now() - began));
    }
    running = false;
  }
  runtime.refresh = () => void refresh();
  runtime.refresh();
  return () => {
    stopped = true;
  };
}

async function readDiff(
  review: Review,
  file: ReviewFile,
  range: Range,
  ignoreWhitespace: boolean,
): Promise<LoadedDiff> {
  const asked = { file, range, ignoreWhitespace };
  try {
    const ids = { before: file.before?.id ?? null, after: file.after?.id ?? null };
    const input = { sessionId: review.sessionId, ...ids, ignoreWhitespace };
    const { patch, truncated } = await review.computer.call('changes.file', input);
    return { ...asked, parsed: parseFile(patch), truncated, failure: null };
  } catch (error) {
    return { ...asked, parsed: null, truncated: false, failure: toFailure(error) };
  }
}

/**
 * Returns a function that loads the given files' diffs, a few at a time. Each call replaces the files still waiting.
 */
export function createDiffLoader(review: Review): (wanted: ReviewFile[], ignoreWhitespace: boolean) => void {
  const { store } = review;
  const loading = new Set<string>();
  let latest: [ReviewFile[], boolean] = [[], false];

  async function load(file: ReviewFile, range: Range, ignoreWhitespace: boolean): Promise<void> {
    const { scope } = store.getState();
    loading.add(file.path);
    const diff = await readDiff(review, file, range, ignoreWhitespace);
    loading.delete(file.path);
    store.setState((state) => {
      const others = [...state.diffs].filter(([path]) => path !== file.path).slice(1 - mostDiffs);
      return state.scope === scope ? { diffs: new Map(others).set(file.path, diff) } : {};
    });
    loadNext();
  }

  function loadNext(): void {
    const [wanted, ignoreWhitespace] = latest;
    const { diffs, range, files } = store.getState();
    for (const file of wanted) {
      const known = diffs.get(file.path);
      const fresh = known && isSameChange(known.file, file) && known.ignoreWhitespace === ignoreWhitespace;
      if (fresh || loading.has(file.path) || loading.size >= loadsAtOnce) continue;
      // Skip a file from an older list: a comment refers to `range`, so the diff must be of that range.
      if (range && files.includes(file)) void load(file, range, ignoreWhitespace);
    }
  }

  return (...wanted) => {
    latest = wanted;
    loadNext();
  };
}
