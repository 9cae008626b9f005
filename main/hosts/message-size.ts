import { limits } from '../../shared/limits.ts';
import { Refusal } from '../../shared/refusal.ts';

export const tooLarge = (): Refusal =>
  new Refusal('too_large', `That is more than the ${limits.messageBytes / 2 ** 20} MB that Crystal takes at once.`);

/** A client this far behind is dropped. It fetches the state again when it reconnects, so it misses nothing. */
export const maxUnsentBytes = limits.messageBytes;
