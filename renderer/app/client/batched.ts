const PAUSE_MS = 25;

/**
 * Passes an event on at once, and those that follow it closely together after a pause. A page that drew each event of
 * a fast agent by itself would fall further and further behind.
 */
export function batched<Event>(apply: (event: Event) => void): { add(event: Event): void; flush(): void } {
  let held: Event[] | null = null;
  const flush = (): void => held?.splice(0).forEach(apply);
  function pause(): void {
    held = [];
    setTimeout(() => {
      const due = held ?? [];
      held = null;
      if (due.length > 0) pause();
      due.forEach(apply);
    }, PAUSE_MS);
  }
  return {
    flush,
    add(event) {
      if (held) return void held.push(event);
      pause();
      apply(event);
    },
  };
}
