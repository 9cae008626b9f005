import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ProgressOptions } from '../../base/jobs/jobs.ts';
import { exists } from '../../base/lib/paths.ts';
import { quoteWord } from '../../base/lib/shell.ts';
import { isBefore } from '../../base/lib/version.ts';
import { findHooks } from '../commands/hooks.ts';
import { nullOnGitError } from '../run/errors.ts';
import type { Git } from '../run/runner.ts';
import { readGitVersion } from '../run/version.ts';
import { readRemoteTip } from './remote.ts';

export interface Push {
  source: string;
  commit: string;
  remote: string;
  ref: string;
}

/**
 * Runs the pre-push hook by itself, with the input that githooks(5) describes, and throws if it refuses. In a sandboxed
 * worktree the hook must be confined, while the push needs the user's keys.
 */
export async function runPrePush(
  git: Git,
  { source, commit, remote, ref }: Push,
  progress: ProgressOptions,
): Promise<void> {
  const hooks = await findHooks(git, ['pre-push']);
  if (!hooks) return;
  const url = (await git.line(['remote', 'get-url', '--push', '--', remote]).catch(nullOnGitError)) ?? remote;
  const tip = await readRemoteTip(git, url, ref, progress).catch(nullOnGitError);
  const line = [source, commit, ref, tip ?? '0'.repeat(commit.length)].join(' ');

  await using folder = git.temporaryPath();
  await mkdir(folder.path);
  const input = join(folder.path, 'input');
  await writeFile(input, `${line}\n`);
  // Git 2.39's `hook run` passes no input on. The config's hooks, which need a newer git, get it from `--to-stdin`.
  const hook = quoteWord(join(hooks, 'pre-push'));
  const script = `#!/bin/sh\ntest ! -x ${hook} || exec ${hook} "$@" < ${quoteWord(input)}\n`;
  await writeFile(join(folder.path, 'pre-push'), script, { mode: 0o700 });
  const toStdin = isBefore(await readGitVersion(git), '2.40') ? [] : [`--to-stdin=${input}`];
  const options = { ...progress, config: { 'core.hooksPath': folder.path }, env: { GIT_LFS_SKIP_PUSH: '1' } };
  await git.run(['hook', 'run', ...toStdin, 'pre-push', '--', remote, url], options);

  // Git LFS uploads from that hook, which it cannot do without the keys.
  const common = await git.line(['rev-parse', '--path-format=absolute', '--git-common-dir']);
  if (
    (await exists(join(common, 'lfs', 'objects'))) &&
    (await git.lineOrNull(['config', '--get', 'filter.lfs.clean']))
  ) {
    await git.run(['lfs', 'pre-push', remote, url], { ...progress, input: `${line}\n`, progressFromStdout: true });
  }
}
