import type { TerminalTab } from '../../shared/api/terminals.ts';
import { Refusal } from '../../shared/refusal.ts';
import { AGENT_TAB } from '../../shared/terminal/agent-tab.ts';
import type { ShowInterface } from '../sessions/hand-over.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { waitUntil } from '../sessions/wait.ts';
import type { Terminals } from './terminals.ts';

const FAILURE_LINES = 40;

/** Hands the session's agent to the user, in a tab that goes when they hand it back. */
export async function openAgent(sessions: Sessions, terminals: Terminals, sessionId: string): Promise<TerminalTab> {
  const already = terminals.find(sessionId, AGENT_TAB);
  if (already) return already.tab;
  terminals.checkRoom(sessionId);
  const runner = await sessions.runner(sessionId);
  const shown = Promise.withResolvers<TerminalTab | undefined>();

  const show: ShowInterface = async (program, signal) => {
    const { terminalId, exited } = await terminals.run(sessionId, { ...program, key: AGENT_TAB });
    const terminal = terminals.byId(terminalId);
    shown.resolve(terminal?.tab);
    const stop = (): void => void terminal?.stop();
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    const { code, signal: endedBy, stopped } = await exited;
    signal.removeEventListener('abort', stop);
    const detail = await terminal?.text(FAILURE_LINES);
    await terminals.remove(terminalId);
    if (stopped || code === 0) return null;
    const how = endedBy ? `was ended by ${endedBy}` : `exited with code ${code}`;
    const message = `${program.title}'s own interface ${how}. Open it again, or send a prompt to go on here.`;
    return new Refusal('interface_failed', message, { detail });
  };

  await runner.command(() => runner.handOver(show));
  const tab = await Promise.race([shown.promise, waitUntil(runner, async () => !runner.handedOver)]);
  if (tab) return tab;
  const { error } = await runner.report.row();
  throw new Refusal('interface_failed', error ?? 'The session was stopped before the agent was opened.');
}
