import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { longestLine } from '../../../ui/diff/LineText.tsx';
import { useAnchoredList } from '../../../ui/useAnchoredList.ts';
import { needsLines } from '../file-kinds.ts';
import { createDiffLoader } from '../loading.ts';
import { useOption } from '../pane.ts';
import { isFolded, useReview, useReviewState } from '../state.ts';
import { FileHeader } from './FileHeader.tsx';
import { ItemView } from './ItemView.tsx';
import { createLayout, findLine, headerHeight, lineHeight } from './items.ts';
import { useLineKeys } from './useLineKeys.ts';

const sidewaysStep = 40;

/** Every file's diff, as one virtualised list. */
export function Diffs({ split }: { split: boolean }): ReactNode {
  const review = useReview();
  const { store } = review;
  const shown = useReviewState(useShallow(({ files, views, diffs, comments }) => ({ files, views, diffs, comments })));
  const wanted = useReviewState((state) => state.wanted);
  const [wrap] = useOption('wrap');
  const [ignoreWhitespace] = useOption('ignoreWhitespace');
  const scroller = useRef<HTMLDivElement>(null);
  const sideways = useRef<HTMLDivElement>(null);
  const [{ layOut, load }] = useState(() => ({ layOut: createLayout(), load: createDiffLoader(review) }));
  const items = useMemo(() => layOut(shown, split), [layOut, shown, split]);
  const byPath = useMemo(() => new Map(shown.files.map((file) => [file.path, file])), [shown.files]);
  const list = useAnchoredList(scroller, items, review.runtime, { stickTo: 'top', overscan: 200 });
  const { tops, start, end, leaping } = list;
  const onKeyDown = useLineKeys({
    items,
    list,
    scroller,
    split,
    shift: (step) => sideways.current?.scrollBy(step * sidewaysStep, 0),
  });

  const groups = [...Map.groupBy(items.slice(start, end), ({ group }) => group)];
  const topPath = items[list.first]?.group;
  useEffect(() => {
    const paths = new Set(
      [...items.slice(list.first, end), ...items.slice(start, list.first)].map(({ group }) => group),
    );
    const near = [...paths]
      .flatMap((path) => byPath.get(path) ?? [])
      .filter((file) => {
        const view = shown.views.get(file.path) ?? {};
        return !isFolded(file, view) && needsLines(file, view);
      });
    load(near, ignoreWhitespace);
  });
  useEffect(() => {
    const { selection } = store.getState();
    const cursorInView = selection && scroller.current?.querySelector('[data-cursor]');
    if (topPath && !cursorInView && !leaping) store.setState({ current: topPath });
  }, [store, topPath, leaping]);

  useEffect(() => void (wrap && scroller.current?.style.removeProperty('--shift')), [wrap]);

  const goToWanted = useEffectEvent(({ path, comment, line }: NonNullable<typeof wanted>): void => {
    // The file or the comment may be in the rest of the list.
    if (!store.getState().changes) return;
    const found = line && findLine(items, path, line);
    if (line && found) {
      list.scrollTo(found.index, found.at * lineHeight - list.viewHeight / 3);
      store.setState({ wanted: null, selection: { path, side: line.side, anchor: line.number, head: line.number } });
      scroller.current?.focus({ preventScroll: true });
      return;
    }
    const at = items.findIndex((item) => (comment ? item.name === comment : item.group === path));
    if (at >= 0) list.scrollTo(at, comment ? -list.viewHeight / 3 : 0);
    // Showing the file loads its lines, and then this runs again.
    if (!line || !items.some(({ group, kind }) => group === path && kind === 'loading'))
      store.setState({ wanted: null });
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: a wanted line may be among the new items
  useLayoutEffect(() => void (wanted && goToWanted(wanted)), [wanted, items]);

  const topOf = (index: number): number => tops[index] ?? 0;
  const edge = (from: number, step: 1 | -1): number => {
    let at = from;
    while (items[at + step]?.group === items[from]?.group && items[at + step]) at += step;
    return at;
  };
  const [firstHeader, lastHeader, afterLast] = [edge(start, -1), edge(items.length - 1, -1), edge(end - 1, 1) + 1];
  // Padding at the end lets the last file scroll to the top like any other.
  const roomBelow = Math.max(0, list.viewHeight - (topOf(items.length) - topOf(lastHeader)));
  const widest = Math.min(
    longestLine + 30,
    Math.max(0, ...groups.map(([path]) => shown.diffs.get(path)?.parsed?.widest ?? 0)),
  );

  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      {/* biome-ignore lint/a11y/useSemanticElements: a fieldset is meant for form controls */}
      <div
        ref={scroller}
        role="group"
        aria-label="Diffs"
        data-diffs
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and handles the keys that move between lines
        tabIndex={0}
        className="isolate min-h-0 flex-1 overflow-y-auto overflow-x-hidden outline-none [overflow-anchor:none] [&:focus-visible_[data-top]]:shadow-[inset_0_2px_var(--color-accent)]"
        style={{ scrollPaddingTop: headerHeight }}
        onScroll={list.follow}
        onFocus={list.followFocus}
        onKeyDown={onKeyDown}
        onPointerDown={({ target, currentTarget }) => {
          currentTarget.dataset.pressed = (target as Element).closest<HTMLElement>('[data-side]')?.dataset.side ?? '';
        }}
        onWheel={({ deltaX, deltaY, shiftKey }) => sideways.current?.scrollBy(deltaX || (shiftKey ? deltaY : 0), 0)}
      >
        <div
          style={{ paddingTop: topOf(firstHeader), paddingBottom: topOf(items.length) - topOf(afterLast) + roomBelow }}
        >
          {groups.map(([path, drawn], at) => {
            const file = byPath.get(path);
            const above = at === 0 ? topOf(start) - topOf(Math.min(start, firstHeader + 1)) : 0;
            const below = at === groups.length - 1 ? topOf(afterLast) - topOf(end) : 0;
            return (
              <article
                key={path}
                aria-label={path || 'Comments on other files'}
                onPointerDown={() => file && store.setState({ current: path })}
              >
                <FileHeader file={file} atTop={path === topPath} />
                <div style={{ paddingTop: above, paddingBottom: below }}>
                  {drawn.map(
                    (item) =>
                      item.kind !== 'header' && (
                        <div key={item.key} data-key={item.key}>
                          <ItemView item={item} file={file} diff={shown.diffs.get(path)} split={split} wrap={wrap} />
                        </div>
                      ),
                  )}
                </div>
              </article>
            );
          })}
        </div>
      </div>
      {!wrap && (
        <div
          ref={sideways}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be focusable
          tabIndex={0}
          className="h-3 flex-none overflow-x-auto overflow-y-hidden font-mono text-code"
          onScroll={({ currentTarget }) =>
            scroller.current?.style.setProperty('--shift', `${currentTarget.scrollLeft}px`)
          }
        >
          <div className="h-px" style={{ width: `calc(${widest}ch + 90px + ${split ? 50 : 0}%)` }} />
        </div>
      )}
    </div>
  );
}
