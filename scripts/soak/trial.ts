import type { Owner } from './owner.ts';

/** One piece of work, made ready, that Crystal is to be killed in the middle of. */
export interface Trial {
  owner: Owner;
  work(): Promise<unknown>;
  /** Call once Crystal is running again. Throws if anything was lost. */
  check(): Promise<void>;
  /** For a trial with a home of its own. */
  end?(): Promise<void>;
}

/** From 0 up to 1. */
export type Random = () => number;
