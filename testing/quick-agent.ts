import { join } from 'node:path';
import { type Core, startWithProject } from './core.ts';
import { writeProgram } from './programs.ts';

/**
 * Puts a stand-in in Claude's place, for tests about git and the queue that would otherwise start the real one
 * hundreds of times. It runs each line of a prompt that begins with `$ ` as a shell command.
 */
export async function switchToQuickAgent(core: Core): Promise<void> {
  const script = join(import.meta.dirname, 'quick-agent-program.js');
  const value = writeProgram(join(core.sandbox.root, 'quick-agent'), `exec node '${script}' "$@"`);
  await core.call('settings.set', { key: 'claudeExecutablePath', value });
}

/** A running core with one project and the stand-in. */
export const startQuick: typeof startWithProject = async (...options) => {
  const started = await startWithProject(...options);
  await switchToQuickAgent(started.core);
  return started;
};
