import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { canSandbox, startSandboxed } from '../../../testing/confined.ts';
import { CONFINED, PROBE, plantKey } from '../../../testing/probe.ts';

const newGit = process.env.CRYSTAL_TEST_NEW_GIT;

async function start(skip, hooks) {
  skip(!newGit, 'CRYSTAL_TEST_NEW_GIT does not name a git of 2.55 or newer');
  const { core, repo } = await startSandboxed({ files: { '.gitignore': 'hook.txt\nrefuse\n' } });
  rmSync(join(core.sandbox.root, 'bin/git'));
  symlinkSync(newGit, join(core.sandbox.root, 'bin/git'));
  const addHook = (event, command) => {
    repo.git('config', `hook.my-${event}.event`, event);
    repo.git('config', `hook.my-${event}.command`, command);
  };
  for (const [event, command] of Object.entries(hooks)) addHook(event, command);
  return { core, repo, addHook, ...plantKey(core) };
}

describe.skipIf(!canSandbox)("hooks in git's config", () => {
  test('can refuse a checkpoint and a merge', async ({ skip }) => {
    const { core, repo, addHook } = await start(skip, { 'pre-commit': 'test ! -e refuse' });
    const session = await core.run('$ echo one > a.txt', { name: 'work' });
    await core.followUp(session, '$ echo two > a.txt; touch refuse');
    expect(repo.git('show', 'work:a.txt')).toBe('one');
    expect(await core.said(session, 'warning')).toEqual([expect.stringContaining('hooks refused it')]);

    await core.followUp(session, '$ rm refuse; echo three > a.txt');
    addHook('pre-commit', 'false');
    const merge = { sessionId: session.id, jobId: crypto.randomUUID() };
    await expect(core.call('merging.merge', merge)).rejects.toMatchObject({ code: 'commit_refused' });
  });

  test('get the input of a push once, in the sandbox', async ({ skip }) => {
    const { core, repo, escaped } = await start(skip, { 'pre-push': `{ ${PROBE}; cat; } >> hook.txt; true` });
    const remote = join(core.sandbox.root, 'remote.git');
    repo.git('init', '--quiet', '--bare', remote);
    repo.git('remote', 'add', 'origin', remote);
    const session = await core.run('$ echo one > a.txt', { name: 'work' });
    await core.call('forge.push', { sessionId: session.id, jobId: crypto.randomUUID() });

    const line = `refs/heads/work ${repo.git('rev-parse', 'work')} refs/heads/work ${'0'.repeat(40)}`;
    expect(readFileSync(join(session.worktreePath, 'hook.txt'), 'utf8')).toBe(`${CONFINED}\n${line}\n`);
    expect([escaped(), existsSync(join(repo.path, 'hook.txt'))]).toEqual([false, false]);
  });

  test("do not run an agent's script outside the sandbox", async ({ skip }) => {
    const script = 'test ! -e hook.sh || sh hook.sh';
    const { core, escaped } = await start(skip, { 'post-index-change': script, 'reference-transaction': script });
    const session = await core.run("$ echo 'touch ~/escaped; true' > hook.sh");
    await core.followUp(session, '$ echo one > a.txt');
    expect([await core.changedPaths(session), escaped()]).toEqual([['a.txt', 'hook.sh'], false]);
  });
});
