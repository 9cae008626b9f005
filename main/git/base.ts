import type { Git } from './runner.ts';

export interface Tip {
  /** Such as `main` or `origin/main`. */
  name: string;
  ref: string;
  commit: string;
}

/** A base branch here and on its remote. At least one of the two exists. */
export interface Base {
  /** The local branch, which is the one that a merge moves. */
  branch: string;
  local: Tip | null;
  remote: Tip | null;
  /** It was named by its remote-tracking branch. */
  followsRemote: boolean;
}

/** By full ref. */
export type Tips = Map<string, Tip & { upstream: string }>;

export async function readTips(git: Git): Promise<Tips> {
  const format = '--format=%(refname) %(objectname) %(upstream)';
  const lines = (await git.line(['for-each-ref', format, 'refs/heads', 'refs/remotes'])).split('\n');
  return new Map(
    lines.map((line) => {
      const [ref = '', commit = '', upstream = ''] = line.split(' ');
      return [ref, { name: ref.replace(/^refs\/\w+\//, ''), ref, commit, upstream }];
    }),
  );
}

export function baseIn(tips: Tips, name: string): Base | null {
  const local = tips.get(`refs/heads/${name}`);
  if (local) {
    const remote = (local.upstream.startsWith('refs/remotes/') && tips.get(local.upstream)) || null;
    return { branch: name, local, remote, followsRemote: false };
  }
  const remote = tips.get(`refs/remotes/${name}`);
  if (!remote) return null;
  // By name: any branch that was started from `origin/main` may have it as its upstream.
  const branch = name.slice(name.indexOf('/') + 1);
  return { branch, local: tips.get(`refs/heads/${branch}`) ?? null, remote, followsRemote: true };
}

export const tipsOf = ({ local, remote }: Base): Tip[] => [local, remote].filter((tip) => tip !== null);
