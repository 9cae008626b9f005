import type { turnsApi } from '../../shared/api/turns.ts';
import type { Handlers } from '../api/handlers.ts';
import type { Turns } from './store.ts';

export const turnHandlers = (turns: Turns): Handlers<typeof turnsApi> => ({
  summaries: ({ sessionId, before, limit }) => turns.summaries(sessionId, before, limit),
  list: ({ sessionId, after }) => turns.list(sessionId, after),
});
