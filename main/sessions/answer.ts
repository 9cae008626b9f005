import type { Answer, Ask } from '../../shared/api/requests.ts';
import type { AskOptions } from '../agents/agent.ts';
import type { Report } from './report.ts';

/** Answers for the user where they have said so, and otherwise asks them. */
export async function answerAgent(report: Report, ask: Ask, options: AskOptions): Promise<Answer> {
  const routine = !options.needsUser && (await report.row()).permission_mode === 'ignore';
  if (routine) return { kind: 'allow' };
  // The call that it asks about is stored before its card shows.
  await report.deps.transcript.flush().catch(() => {});
  return report.requests.open(ask, options);
}

export async function answerRequest(report: Report, requestId: string | undefined, answer: Answer): Promise<void> {
  report.note({ kind: 'answered', ask: report.requests.answer(requestId, answer), answer });
}
