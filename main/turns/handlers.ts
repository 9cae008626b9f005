import type { turnsApi } from '../../shared/api/turns.ts';
import type { Handlers } from '../api/handlers.ts';
import type { Database } from '../db/database.ts';
import { searchPrompts } from './search.ts';
import type { Turns } from './store.ts';

export const turnHandlers = ({ turns, db }: { turns: Turns; db: Database }): Handlers<typeof turnsApi> => ({
  summaries: ({ sessionId, before, limit }) => turns.summaries(sessionId, before, limit),
  list: ({ sessionId, after }) => turns.list(sessionId, after),
  prompts: (query, { signal }) => searchPrompts(db, query, signal),
  promptText: async ({ sessionId, turn }) => turns.promptText(await turns.get(sessionId, turn)),
});
