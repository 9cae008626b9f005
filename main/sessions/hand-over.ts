import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../../shared/refusal.ts';
import type { Agent, AgentInterface, Launch } from '../agents/agent.ts';
import { Serial } from '../lib/serial.ts';
import type { Ending, TurnEvent } from './agent-link.ts';
import type { Report } from './report.ts';

/** Runs the agent's own interface in a terminal, until it ends or `signal` aborts. Gives why it failed, if it did. */
export type ShowInterface = (
  program: Omit<AgentInterface, 'catchUp'> & { title: string; onOutput(): void },
  signal: AbortSignal,
) => Promise<Refusal | null>;

interface HandOver {
  agent: Agent;
  launch: Launch;
  show: ShowInterface;
  signal: AbortSignal;
  onEvent(event: TurnEvent): void;
}

/** How soon after the interface has drawn something the transcript follows. */
const CATCH_UP_MS = 1000;

const noInterface = ({ label }: Agent): Refusal =>
  new Refusal(
    'not_supported',
    `Crystal cannot hand this conversation to ${label}'s own interface. Send it prompts here.`,
  );

/** A turn that the user drives in the agent's own interface. What is said there goes into the transcript. */
export async function converseInTerminal(report: Report, handOver: HandOver): Promise<Ending> {
  const { agent, launch, show, signal, onEvent } = handOver;
  const { home, transcript } = report.deps;
  if (!agent.openInterface) throw noInterface(agent);
  const scratch = await mkdtemp(join(home.scratch, 'hand-over-'));
  let timer: NodeJS.Timeout | undefined;
  try {
    const asksFirst = (await report.row()).permission_mode === 'approve';
    const usualEnv = await report.deps.environment();
    const tools = report.deps.tools.for(report.id, launch.cwd);
    const { catchUp, ...program } = await agent.openInterface({ ...launch, asksFirst, tools, scratch, usualEnv });
    const readings = new Serial();
    const read = (): Promise<void> =>
      readings.run(async () => {
        timer = undefined;
        for await (const event of catchUp()) {
          if (event.type === 'message') transcript.append(report.destination, 'json', JSON.stringify(event.message));
          if (event.type === 'conversation') onEvent(event);
        }
      });
    const onOutput = (): void => {
      timer ??= setTimeout(() => report.inBackground(read()), CATCH_UP_MS);
    };
    const failure = await show({ ...program, title: agent.label, onOutput }, signal);
    clearTimeout(timer);
    await read();
    await transcript.flush();
    return { failure, resumePoint: null };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
