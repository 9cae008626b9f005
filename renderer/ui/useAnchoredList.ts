import { type RefObject, useEffect, useLayoutEffect, useMemo, useReducer, useRef, useState } from 'react';
import { useTimeout } from './hooks.ts';

export interface ListItem {
  key: string;
  /** Items of one group are next to each other. */
  group: string;
  /** An estimate in pixels, used until the item has been measured. */
  height: number;
}

/** The scroll position, as pixels `below` an item's top. If that item is removed, `intoGroup` is used instead. */
export interface Anchor {
  key: string;
  below: number;
  group: string;
  intoGroup: number;
  /** The group to scroll to if the whole group is removed. */
  nextGroup: string | undefined;
}

/** What a list keeps when it is unmounted. */
export interface ListMemory {
  anchor: Anchor | null;
  measured?: Map<string, { estimate: number; height: number }>;
}

export interface AnchoredList {
  /** Each item's offset in pixels, followed by the total height. */
  tops: Float64Array;
  /** The range of items to render, each in an element with `data-key`. `end` is exclusive. */
  start: number;
  end: number;
  /** The item at the top of the view. */
  first: number;
  top: number;
  viewHeight: number;
  /** The view is passing quickly through the list, and has not come to rest. */
  leaping: boolean;
  /** For the scrolling element's `onScroll`. */
  follow(): void;
  /** For its `onFocus`: anchors the view to the item that is being typed in. */
  followFocus(): void;
  /** Scrolls so that the top of the view is `below` pixels under the item's top. */
  scrollTo(index: number, below?: number): void;
}

interface Options {
  /** `top` shows what arrives above while the view is at the very top. With `end`, the caller keeps it at the end. */
  stickTo: 'top' | 'end' | null;
  /** How far beyond the view items are rendered, in pixels. */
  overscan: number;
}

const REST_AFTER_LEAP_MS = 100;

function indexAt(tops: Float64Array, offset: number): number {
  let [low, high] = [0, tops.length - 2];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((tops[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

function anchorAt(items: ListItem[], tops: Float64Array, index: number, top: number): Anchor | null {
  const item = items[index];
  if (!item) return null;
  const { key, group } = item;
  let [start, end] = [index, index];
  while (items[start - 1]?.group === group) start--;
  while (items[end]?.group === group) end++;
  return {
    key,
    group,
    below: top - (tops[index] ?? 0),
    intoGroup: top - (tops[start] ?? 0),
    nextGroup: items[end]?.group,
  };
}

function topOf(items: ListItem[], tops: Float64Array, anchor: Anchor): number | undefined {
  const exact = tops[items.findIndex(({ key }) => key === anchor.key)];
  if (exact !== undefined) return exact + anchor.below;
  const start = tops[items.findIndex(({ group }) => group === anchor.group)];
  if (start === undefined) return tops[items.findIndex(({ group }) => group === anchor.nextGroup)];
  const end = tops[items.findLastIndex(({ group }) => group === anchor.group) + 1] ?? start;
  return start + anchor.intoGroup < end ? start + anchor.intoGroup : start;
}

/**
 * A virtualised list that keeps the text being read still while items are added, removed or resized anywhere. virtua,
 * which the plain lists use, tracks items by index and so cannot. `memory` keeps the position across remounts.
 */
export function useAnchoredList(
  scroller: RefObject<HTMLElement | null>,
  items: ListItem[],
  memory: ListMemory,
  { stickTo, overscan }: Options,
): AnchoredList {
  const [measured] = useState((): NonNullable<ListMemory['measured']> => memory.measured ?? new Map());
  const [measureCount, remeasured] = useReducer((round: number) => round + 1, 0);
  const [, redraw] = useReducer((round: number) => round + 1, 0);
  const [viewHeight, setViewHeight] = useState(window.innerHeight);
  const scrolled = useRef(0);
  // Leaps, as of a dragged scroll bar, come in runs. Until they end, nothing beyond the view is drawn.
  const [leaps, setLeaps] = useState(0);
  const leaping = leaps > 0;
  useTimeout(() => setLeaps(0), leaping ? REST_AFTER_LEAP_MS : null, leaps);
  // The item that a leap lands on is measured first. It may be so much taller than its estimate that it fills the view.
  const landing = useRef(false);
  const onScreenAt = useRef<number>(null);

  // biome-ignore lint/correctness/useExhaustiveDependencies: `measureCount` changes whenever `measured` does
  const tops = useMemo(() => {
    const sums = new Float64Array(items.length + 1);
    for (const [at, { key, height }] of items.entries()) {
      const known = measured.get(key);
      sums[at + 1] = (sums[at] ?? 0) + (known?.estimate === height ? known.height : height);
    }
    return sums;
  }, [items, measureCount]);

  const anchoredTop = memory.anchor ? (topOf(items, tops, memory.anchor) ?? scrolled.current) : 0;
  const top = Math.max(0, stickTo === 'end' ? (tops.at(-1) ?? 0) - viewHeight : anchoredTop);
  const beyond = leaping ? 0 : overscan;
  const start = indexAt(tops, top - beyond);
  const end = Math.min(items.length, (landing.current ? start : indexAt(tops, top + viewHeight + beyond)) + 1);

  useLayoutEffect(() => {
    if (landing.current) redraw();
    landing.current = false;
    const element = scroller.current;
    if (!element || element.clientHeight === 0) return;
    // If something above the list grows and pushes it down, scroll by as much, so that the text stays still on screen.
    const { top: at } = element.getBoundingClientRect();
    const pushed = at - (onScreenAt.current ?? at);
    onScreenAt.current = at;
    if (pushed !== 0 && memory.anchor) {
      memory.anchor.below += pushed;
      memory.anchor.intoGroup += pushed;
      redraw();
    }
    if (stickTo === 'end') noteScroll(element);
    else if (Math.abs(top - scrolled.current) >= 1) {
      // The browser may have made the same correction. Making it again would interrupt a smooth scroll.
      if (Math.abs(top - element.scrollTop) >= 1) element.scrollTop = top;
      scrolled.current = element.scrollTop;
    }
    if (stickTo === null) memory.anchor ??= anchorAt(items, tops, 0, 0);
    measure(element);
  });

  // A scroller that belongs to a parent has no ref yet in the effect above, so a remembered place needs another pass.
  // biome-ignore lint/correctness/useExhaustiveDependencies: only on mount
  useLayoutEffect(() => void (stickTo === null && redraw()), []);

  useEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const observer = new ResizeObserver(() => {
      setViewHeight(element.clientHeight);
      redraw();
    });
    for (const each of [element, ...element.children]) observer.observe(each);
    return () => observer.disconnect();
  }, [scroller]);

  /** Records the real heights of the rendered items. Returns whether any differed from `tops`. */
  function measure(element: HTMLElement): boolean {
    const indexes = new Map(items.slice(start, end).map((item, at) => [item.key, start + at]));
    let changed = false;
    for (const rendered of element.querySelectorAll<HTMLElement>('[data-key]')) {
      const index = indexes.get(rendered.dataset.key ?? '') ?? -1;
      const [item, { height }] = [items[index], rendered.getBoundingClientRect()];
      if (!item || Math.abs(height - ((tops[index + 1] ?? 0) - (tops[index] ?? 0))) < 0.01) continue;
      measured.set(item.key, { estimate: item.height, height });
      changed = true;
    }
    if (changed) remeasured();
    return changed;
  }

  function noteScroll(element: HTMLElement): void {
    const now = element.scrollTop;
    scrolled.current = now;
    // Anchor to the item being typed in, so that it stays still whatever changes above it.
    const typedIn = element.querySelector<HTMLElement>('[data-key]:has(textarea:focus)')?.dataset.key;
    const typing = typedIn === undefined ? -1 : items.findIndex(({ key }) => key === typedIn);
    const inView = (tops[typing] ?? -1) >= now && (tops[typing] ?? 0) < now + viewHeight;
    const sticks = stickTo === 'top' && now <= 0 && !inView;
    memory.anchor = sticks ? null : anchorAt(items, tops, inView ? typing : indexAt(tops, now + 1), now);
  }

  function follow(): void {
    const now = scroller.current?.scrollTop ?? top;
    const leftDrawn = now + viewHeight < (tops[start] ?? 0) || (end < items.length && now > (tops[end] ?? 0));
    if (leftDrawn && stickTo !== 'end') {
      landing.current = true;
      setLeaps((count) => count + 1);
    }
    // If items have resized since the last render, the scroll position cannot be read against `tops`.
    if (scroller.current && !measure(scroller.current)) noteScroll(scroller.current);
    redraw();
  }

  function followFocus(): void {
    if (scroller.current) noteScroll(scroller.current);
    redraw();
  }

  function scrollTo(index: number, below = 0): void {
    memory.anchor = anchorAt(items, tops, index, (tops[index] ?? 0) + below);
    redraw();
  }

  return { tops, start, end, first: indexAt(tops, top + 1), top, viewHeight, leaping, follow, followFocus, scrollTo };
}
