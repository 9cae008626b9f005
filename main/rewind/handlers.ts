import type { rewindApi } from '../../shared/api/rewind.ts';
import type { Handlers } from '../api/handlers.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { fork } from './fork.ts';
import { endOfTurn } from './moment.ts';
import { rewind } from './rewind.ts';
import { rewindToUndo } from './store.ts';

export function rewindHandlers(sessions: Sessions): Handlers<typeof rewindApi> {
  const { deps } = sessions;
  return {
    async to({ id, turn, confirmed }) {
      const runner = await sessions.runner(id);
      await rewind(runner, { confirmed }, async ({ git }, row) => ({
        moment: await endOfTurn(deps, git, row, turn),
        text: `Rewound to ${turn > 0 ? `the end of turn ${turn}` : 'before the first turn'}.`,
        undoes: null,
      }));
      return runner.report.session();
    },

    async undo({ id, rewindId, confirmed }) {
      const runner = await sessions.runner(id);
      await rewind(runner, { confirmed }, async () => {
        const undone = await deps.db.read((reader) => rewindToUndo(reader, id, rewindId));
        return { moment: undone.earlier, text: 'Put back as it was before that rewind.', undoes: undone.id };
      });
      return runner.report.session();
    },

    fork: (input, caller) => fork(sessions, input, caller.sessionId),
  };
}
