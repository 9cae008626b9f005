import { onTestFinished } from 'vitest';
import { Core } from './core.ts';
import { EarlierApp } from './earlier-app.ts';
import { createSandbox } from './sandbox.ts';

/** A core that has not been started, so that its home can be filled first. It closes with the test. */
export async function unopenedCore(): Promise<Core> {
  const core = new Core(await createSandbox());
  onTestFinished(async () => {
    await core.quit();
    await core.sandbox.dispose();
  });
  return core;
}

/** Has the earlier app write to the core's home. */
export function inEarlierApp<Result>({ home }: Core, write: (old: EarlierApp) => Result): Result {
  using old = new EarlierApp(home.database);
  return write(old);
}
