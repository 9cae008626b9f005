type Variables = Record<string, string>;

/** All that launchd gives an app that is opened from the Finder or the Dock. */
const FINDER_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';

/** The owner's folders come first, unless nobody chose them: Apple's old git and Python would then hide the user's. */
export function mergePaths(own: string | undefined, shells: string | undefined, system = process.platform): string {
  const delimiter = system === 'win32' ? ';' : ':';
  const paths = system === 'darwin' && own === FINDER_PATH ? [shells, own] : [own, shells];
  return [...new Set(paths.flatMap((path) => path?.split(delimiter) ?? []).filter(Boolean))].join(delimiter);
}

/**
 * Git for Windows refuses paths over 260 characters unless told otherwise, and a worktree lies deeper than its project.
 * Set in the environment, it holds for the agents' own git too, and no config file is written.
 */
export function withLongPaths(env: Variables, system = process.platform): Variables {
  if (system !== 'win32') return env;
  const count = Number(env.GIT_CONFIG_COUNT) || 0;
  const added = { [`GIT_CONFIG_KEY_${count}`]: 'core.longpaths', [`GIT_CONFIG_VALUE_${count}`]: 'true' };
  return { ...env, ...added, GIT_CONFIG_COUNT: `${count + 1}` };
}

/**
 * Windows looks for a program in the working folder before PATH, so a `git.exe` in a repository would be run. This
 * variable of the starting process turns that off. Its value marks it as ours, to be kept from the user's own shells.
 */
export const PATH_ONLY = { name: 'NoDefaultCurrentDirectoryInExePath', value: 'crystal' };

export function findProgramsOnPathOnly(own: NodeJS.ProcessEnv, system = process.platform): void {
  if (system === 'win32') own[PATH_ONLY.name] ??= PATH_ONLY.value;
}
