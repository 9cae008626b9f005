import { constants } from 'node:fs';
import { access } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { configHooks, HOOK_KEYS } from '../run/config-hooks.ts';
import type { Git } from '../run/runner.ts';

export const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

/** Returns the absolute folder of the hooks, or null if neither it nor the config has a hook for one of `events`. */
export async function findHooks(git: Git, events: string[]): Promise<string | null> {
  const [path, config] = await Promise.all([
    git.line(['rev-parse', '--git-path', 'hooks']),
    git.line(['config', '-z', '--get-regexp', HOOK_KEYS], { successExitCodes: [1] }),
  ]);
  const folder = resolve(git.folder, path);
  if (configHooks(config).some(({ event }) => events.includes(event))) return folder;
  const runnable = events.map((hook) => access(join(folder, hook), constants.X_OK));
  return Promise.any(runnable).then(
    () => folder,
    () => null,
  );
}
