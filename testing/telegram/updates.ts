import { ApiError } from './rules.ts';

interface Update {
  update_id: number;
}

/** What waits for `getUpdates`. An update stays until a higher offset confirms it. */
export class Updates {
  waiting: Update[] = [];
  nextId = 500_000;
  #poll: PromiseWithResolvers<void> | null = null;

  add(update: object): void {
    this.waiting.push({ update_id: this.nextId++, ...update });
    this.#poll?.resolve();
  }

  async get({ offset = 0, limit = 100, timeout = 0 }, gone: AbortSignal): Promise<Update[]> {
    const conflict =
      'Conflict: terminated by other getUpdates request; make sure that only one bot instance is running';
    this.#poll?.reject(new ApiError(409, conflict));
    this.waiting = this.waiting.filter(({ update_id }) => update_id >= offset);
    if (this.waiting.length === 0 && timeout > 0) {
      const poll = Promise.withResolvers<void>();
      const timer = setTimeout(poll.resolve, timeout * 1000);
      gone.addEventListener('abort', () => poll.resolve());
      this.#poll = poll;
      await poll.promise.finally(() => clearTimeout(timer));
    }
    return this.waiting.slice(0, limit);
  }
}
