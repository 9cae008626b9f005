import { type Core, startWithProject } from './core.ts';
import { writeQuickAgent } from './programs.ts';

/**
 * Puts a stand-in in Claude's place, for tests about git and the queue that would otherwise start the real one
 * hundreds of times. It runs each line of a prompt that begins with `$ ` as a shell command.
 */
export async function switchToQuickAgent(core: Core): Promise<void> {
  const value = writeQuickAgent(core.sandbox.root);
  await core.call('settings.set', { key: 'claudeExecutablePath', value });
}

/** A running core with one project and the stand-in. */
export const startQuick: typeof startWithProject = async (...options) => {
  const started = await startWithProject(...options);
  await switchToQuickAgent(started.core);
  return started;
};
