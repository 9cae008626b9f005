import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { startWithProject } from '../../../testing/core.ts';
import { writeProgram } from '../../../testing/programs.ts';
import { gitIn } from '../../../testing/repositories.ts';

const read = (session, file) => readFileSync(join(session.worktreePath, file), 'utf8');
const hook = (repo, name, lines) => writeProgram(join(repo.path, '.git', 'hooks', name), lines);

describe('committing', () => {
  test('the checkpoint and disabled modes do what they say, with the session’s own prefix', async () => {
    const { core, repo } = await startWithProject({}, { commitCheckpointPrefix: 'wip: ' });
    const subjects = (session) => repo.git('log', '--format=%s', `main..${session.branch}`);
    const write = '# Not a comment\n$ echo a > a.txt';
    const checkpoint = await core.run(write);
    await core.followUp(checkpoint, 'Changes nothing');
    expect(subjects(checkpoint)).toBe('wip: # Not a comment');
    expect(subjects(await core.run(write, { commitPrefix: '' }))).toBe('# Not a comment');

    const disabled = await core.run(write, { commitMode: 'disabled' });
    expect([subjects(disabled), await core.changedPaths(disabled), await core.said(disabled, 'warning')]).toEqual([
      '',
      ['a.txt'],
      [],
    ]);
  });

  test.each([
    [
      'a pre-commit hook fails',
      (repo) => hook(repo, 'pre-commit', 'echo "lint: bad" >&2; exit 1'),
      /hooks refused it: lint: bad/,
    ],
    ['a hook fails silently', (repo) => hook(repo, 'pre-commit', 'exit 1'), /exited with code 1/],
    ['git has no user name', (repo) => repo.git('config', 'user.name', ''), /no user name/],
  ])('when %s, the work and its diff are intact and the user is told', async (_case, arrange, message) => {
    const { core, repo } = await startWithProject();
    arrange(repo);
    const session = await core.run('$ echo a > a.txt');
    expect(session).toMatchObject({ status: 'completed', ahead: 0 });
    expect(await core.said(session, 'warning')).toEqual([expect.stringMatching(message)]);
    expect([read(session, 'a.txt'), await core.changedPaths(session, 1)]).toEqual(['a\n', ['a.txt']]);
  });

  test('a sparse checkout stays sparse, and loses no file from its branch', async () => {
    const { core, repo } = await startWithProject({ files: { 'in/a.txt': 'a', 'out/b.txt': 'b' } });
    repo.git('sparse-checkout', 'set', 'in');
    const session = await core.run('$ echo new > in/a.txt; echo c > c.txt');
    expect(repo.git('ls-tree', '-r', '--name-only', session.branch)).toBe('c.txt\nin/a.txt\nout/b.txt');
    expect(gitIn(core.sandbox, session.worktreePath)('status', '--porcelain')).toBe('');
    expect([existsSync(join(session.worktreePath, 'out')), await core.changedPaths(session)]).toEqual([
      false,
      ['c.txt', 'in/a.txt'],
    ]);
  });

  test('a checkpoint leaves the index as `git commit` would, and keeps its flags', async () => {
    const { core } = await startWithProject({ files: { 'a.txt': 'one\n', 'local.txt': 'one\n' } });
    const session = await core.run(
      '$ git update-index --skip-worktree local.txt; echo two | tee a.txt b.txt local.txt',
    );
    const git = gitIn(core.sandbox, session.worktreePath);
    expect(git('diff-index', '--name-only', 'HEAD')).toBe('');
    expect(git('ls-files', '-t', 'b.txt', 'local.txt')).toBe('H b.txt\nS local.txt');
    expect(git('show', 'HEAD:a.txt', 'HEAD:local.txt')).toBe('two\none');
  });

  test('a hanging hook can be cancelled', async () => {
    const { core, repo } = await startWithProject();
    hook(repo, 'pre-commit', 'echo Linting; sleep 400');
    const session = await core.begin('$ echo a > a.txt');
    await expect.poll(async () => (await core.state(session)).progress).toContain('Committing a checkpoint');
    await core.call('sessions.stop', { id: session.id });
    expect(await core.said(session, 'warning')).toEqual([expect.stringContaining('checkpoint was cancelled')]);
    expect(await core.changedPaths(session, 1)).toEqual(['a.txt']);
  });

  test.each(['merge', 'merge --squash'])('conflict markers are never committed after a %s', async (merge) => {
    const { core, repo } = await startWithProject();
    const session = await core.run('$ echo mine > README.md');
    repo.write({ 'README.md': 'theirs\n' });
    repo.commit('Theirs');
    await core.followUp(session, `$ git ${merge} main`);
    expect(await core.said(session, 'warning')).toEqual([expect.stringContaining('a merge is under way')]);
    expect(repo.git('show', `${session.branch}:README.md`)).toBe('mine');
  });

  test('a lock that is not ours is reported and left', async () => {
    const { core } = await startWithProject();
    const session = await core.run('$ touch a.txt "$(git rev-parse --git-path index.lock)"');
    expect(await core.said(session, 'warning')).toEqual([expect.stringContaining('index.lock')]);
    expect(existsSync(gitIn(core.sandbox, session.worktreePath)('rev-parse', '--git-path', 'index.lock'))).toBe(true);
    expect(await core.changedPaths(session, 1)).toEqual(['a.txt']);
  });

  test('the user makes 200 commits in a watched worktree and never meets a lock', async () => {
    const { core } = await startWithProject();
    const session = await core.run('Hello');
    const script = 'set -e; for i in $(seq 200); do echo $i > n.txt; git add n.txt; git commit -qm $i; done';
    let committing = true;
    const commits = promisify(execFile)('sh', ['-c', script], { cwd: session.worktreePath, env: core.sandbox.env });
    commits.catch(() => {}).finally(() => (committing = false));
    while (committing) await Promise.all([core.changedPaths(session), core.call('sessions.loss', { id: session.id })]);
    await commits;
    await core.changedPaths(session);
    expect((await core.settled(session)).ahead).toBe(200);
  });
});
