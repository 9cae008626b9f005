import { AppError } from '../../../shared/errors.ts';
import { isBefore } from '../../base/lib/version.ts';
import type { Git } from './runner.ts';

/** The first git version with `merge-tree --stdin`. */
const OLDEST = '2.39';

const UPGRADES: Partial<Record<string, string>> = {
  linux: ' On Ubuntu: `sudo add-apt-repository ppa:git-core/ppa && sudo apt install git`.',
  darwin: ' With Homebrew: `brew install git`.',
};

/** Returns a version such as `2.39.5`. Throws if git is too old. */
export async function readGitVersion(git: Git): Promise<string> {
  const [line = ''] = await git.viaSimpleGit(['version']);
  const version = line.match(/\d+\.\d+(?:\.\d+)?/)?.[0] ?? line;
  if (!isBefore(version, OLDEST)) return version;
  const how = UPGRADES[process.platform] ?? '';
  throw new AppError(
    'git_too_old',
    `git ${version} is too old. Install ${OLDEST} or newer from https://git-scm.com/downloads, then try again.${how}`,
  );
}

const newEnough = new WeakSet<Git>();

/** Only success is cached, so that upgrading git needs no restart. */
export async function checkGitVersion(git: Git): Promise<void> {
  if (newEnough.has(git)) return;
  await readGitVersion(git.at(git.scratch));
  newEnough.add(git);
}
