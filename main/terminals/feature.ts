import type { Api } from '../api/handlers.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { screenTopicHandler, tabsTopicHandler, terminalHandlers } from './handlers.ts';
import { Shells } from './shells.ts';
import { Terminals } from './terminals.ts';

export interface TerminalFeature {
  terminals: Terminals;
  calls: Api['calls']['terminals'];
  topics: Pick<Api['topics'], 'terminalTabs' | 'terminalScreen'>;
  /** Stops all that is not in tmux, and saves the shells' scrollback. */
  close(): Promise<void>;
}

/** Call it before sessions are recovered, so that an archive which is finished then ends its terminals. */
export async function startTerminals(sessions: Sessions): Promise<TerminalFeature> {
  const terminals = new Terminals(sessions);
  const shells = new Shells(sessions.deps, terminals);
  await shells.restore();
  sessions.onClosing((sessionId) =>
    terminals.inTurn(sessionId, async () => {
      await Promise.all(terminals.tabs(sessionId).map(({ id }) => terminals.remove(id)));
      await shells.endTmux(sessionId);
    }),
  );
  return {
    terminals,
    calls: terminalHandlers(sessions, terminals, shells),
    topics: { terminalTabs: tabsTopicHandler(terminals), terminalScreen: screenTopicHandler(terminals) },
    async close() {
      await terminals.close();
      await shells.close();
    },
  };
}
