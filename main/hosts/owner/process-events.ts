import type { Owner } from './owner.ts';

/** Signals close the owner properly, and a stray error is logged rather than ending every running session. */
export function guardProcess({ app, quit }: Owner): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => quit());
  process.on('unhandledRejection', (error) => app.log.error({ err: error }, 'unhandled rejection'));
  process.on('uncaughtException', (error) => app.log.error({ err: error }, 'uncaught exception'));
}
