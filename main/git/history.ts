import { nullIfRefused } from './errors.ts';
import type { Git } from './runner.ts';

/**
 * Where `head`'s own work begins: its newest ancestor that the base branch has now, or had when the session began.
 * So work merged in from the base is not counted, and neither is what a rewritten base has dropped.
 */
export async function forkPoint(
  git: Git,
  head: string,
  base: { branch: string | null; commit: string },
): Promise<string> {
  const ask = (...others: string[]): Promise<string | null> =>
    git.line(['merge-base', '--end-of-options', head, ...others]).catch(nullIfRefused);
  return (base.branch && (await ask(base.branch, base.commit))) || (await ask(base.commit)) || base.commit;
}

export async function countCommits(git: Git, from: string, to: string): Promise<number> {
  return Number(await git.line(['rev-list', '--count', '--end-of-options', `${from}..${to}`, '--']));
}

/** Subjects of the commits that only `tips` reach once `goingBranch` is gone, newest first. */
export async function commitsOnlyIn(git: Git, tips: string[], goingBranch: string | null): Promise<string[]> {
  if (tips.length === 0) return [];
  const others = [...(goingBranch ? [`--exclude=${goingBranch}`] : []), '--branches', '--remotes', '--tags'];
  return git.fields(['log', '-z', '--no-show-signature', '--format=%s', ...tips, '--not', ...others, '--']);
}
