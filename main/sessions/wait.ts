import type { Session } from '../../shared/api/sessions.ts';
import type { Runner } from './runner.ts';

async function isOver({ busy, waitsFor, report }: Runner, until: 'ready' | 'settled'): Promise<boolean> {
  if ((!busy && waitsFor !== 'slot') || report.requests.list().length > 0) return true;
  if (until === 'settled') return false;
  const { setup_step: step } = await report.row();
  return step !== 'worktree' && step !== 'files';
}

/** Asks again whenever the session changes. */
export async function waitUntil(runner: Runner, isMet: () => Promise<boolean>, signal?: AbortSignal): Promise<void> {
  const { report } = runner;
  let changed = Promise.withResolvers<void>();
  const wake = (): void => changed.resolve();
  const stops = [
    runner.busyChanged.on(wake),
    report.deps.events.on(({ sessionId, event }) => sessionId === report.id && event.type === 'session' && wake()),
    () => signal?.removeEventListener('abort', wake),
  ];
  signal?.addEventListener('abort', wake);
  try {
    while (!(await isMet())) {
      signal?.throwIfAborted();
      await changed.promise;
      changed = Promise.withResolvers();
    }
  } finally {
    for (const stop of stops) stop();
  }
}

export async function waitFor(runner: Runner, until: 'ready' | 'settled', signal: AbortSignal): Promise<Session> {
  await waitUntil(runner, () => isOver(runner, until), signal);
  return runner.report.session();
}
