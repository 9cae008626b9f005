import { createStore, type StoreApi } from 'zustand/vanilla';
import type { Failure } from '../../../shared/api/common.ts';
import { toFailure } from '../../../shared/errors.ts';

export interface Page<Item> {
  items: Item[];
  /** The ids of the first and last output covered. Some outputs produce no item. */
  first: number | null;
  last: number | null;
  hasOlder: boolean;
  hasNewer: boolean;
}

export interface PagerState<Item> extends Page<Item> {
  /** Incremented each time the loaded range is replaced, not extended. It is 0 until the first page has arrived. */
  epoch: number;
  /** The output that the user jumped to. Null if the range was loaded from the end. */
  anchor: number | null;
  /** The view is at the end, and stays there as output arrives. */
  following: boolean;
  failure: Failure | null;
}

/** Holds a contiguous range of a session's outputs, of limited size, and loads more at either end. */
export interface Pager<Item> {
  store: StoreApi<PagerState<Item>>;
  older(): Promise<void>;
  newer(): Promise<void>;
  showNewest(): Promise<void>;
  showFrom(outputId: number): Promise<void>;
  /** Drops what is loaded and loads the newest page, as after a rewind. */
  startOver(): Promise<void>;
  /** Loads any outputs that were missed before subscribing, or while disconnected. */
  catchUp(): Promise<void>;
  /** Frees all but the newest items, unless the user has scrolled away from the end. */
  keepNewest(count: number): void;
  /** Adds the items of newly stored outputs. `last` is the id of the newest of those outputs. */
  append(items: Item[], last: number): void;
}

type Read<Item> = (range: { before?: number; after?: number }) => Promise<Page<Item>>;

export function createPager<Item>(read: Read<Item>, outputOf: (item: Item) => number, most = 2000): Pager<Item> {
  const store = createStore<PagerState<Item>>(() => ({
    items: [],
    first: null,
    last: null,
    hasOlder: false,
    hasNewer: false,
    epoch: 0,
    anchor: null,
    following: true,
    failure: null,
  }));
  const { getState: get, setState: set } = store;
  let queue = Promise.resolve();
  let reads = 0;
  /** Outputs that arrived during a read. They are appended after it, skipping any that the read included. */
  let held: [Item[], number][] = [];

  function serially(work: () => Promise<void>): Promise<void> {
    async function run(): Promise<void> {
      try {
        await work();
        if (get().failure) set({ failure: null });
      } catch (error) {
        set({ failure: toFailure(error) });
      }
      if (--reads > 0) return;
      const waiting = held;
      held = [];
      for (const [items, last] of waiting) append(items, last);
    }
    // With nothing ahead it starts at once. A promise's callback would wait for the whole render that asked for it.
    queue = reads++ === 0 ? run() : queue.then(run);
    return queue;
  }

  /** Drops the items beyond `count` from the other end, without splitting one output's items. */
  function trim(keep: 'oldest' | 'newest', count = most): void {
    const { items } = get();
    const edge = items.length > count && items.at(keep === 'newest' ? -count : count - 1);
    if (!edge) return;
    const output = outputOf(edge);
    if (keep === 'newest')
      set({ items: items.filter((item) => outputOf(item) >= output), first: output, hasOlder: true });
    else
      set({ items: items.filter((item) => outputOf(item) <= output), last: output, hasNewer: true, following: false });
  }

  // Trimming waits for the added items to render, so that only one end of the list changes at a time.
  const drawn = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));

  function append(added: Item[], upTo: number): void {
    if (reads > 0) held.push([added, upTo]);
    const { items, first, last, hasNewer, epoch, following } = get();
    if (reads > 0 || epoch === 0 || hasNewer || upTo <= (last ?? 0)) return;
    const fresh = added.filter((item) => outputOf(item) > (last ?? 0));
    if (!following && items.length + fresh.length > most) set({ hasNewer: true });
    else set({ items: fresh.length > 0 ? [...items, ...fresh] : items, first: first ?? 0, last: upTo });
    if (get().items.length > most * 1.25) void serially(() => drawn().then(() => trim('newest')));
  }

  const replace = (page: Page<Item>, anchor: number | null): void =>
    set({ ...page, anchor, following: anchor === null, epoch: get().epoch + 1 });

  async function extendForward(): Promise<void> {
    const page = await read({ after: get().last ?? 0 });
    const { items, first, last } = get();
    set({
      items: page.items.length > 0 ? [...items, ...page.items] : items,
      first: first ?? page.first,
      last: page.last ?? last,
      hasNewer: page.hasNewer,
    });
    if (get().items.length > most) await drawn().then(() => trim('newest'));
  }

  async function extendBack(): Promise<void> {
    const page = await read({ before: get().first ?? 0 });
    set({ items: [...page.items, ...get().items], first: page.first ?? get().first, hasOlder: page.hasOlder });
    if (get().items.length > most) await drawn().then(() => trim('oldest'));
  }

  return {
    store,
    append,
    keepNewest: (count) => void serially(async () => (get().following ? trim('newest', count) : undefined)),
    older: () => (reads === 0 && get().hasOlder ? serially(extendBack) : queue),
    newer: () => (reads === 0 && get().hasNewer ? serially(extendForward) : queue),
    showFrom: (outputId) => serially(async () => replace(await read({ after: outputId - 1 }), outputId)),
    showNewest: () => serially(async () => (get().hasNewer ? replace(await read({}), null) : set({ following: true }))),
    startOver: () => serially(async () => replace(await read({}), null)),
    catchUp: () =>
      serially(async () => {
        if (get().epoch > 0 && !get().hasNewer) await extendForward();
        if (get().epoch === 0 || (get().hasNewer && get().following)) replace(await read({}), null);
      }),
  };
}
