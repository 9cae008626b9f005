import { describe, expect, test } from 'vitest';
import { startQuick } from '../../testing/quick-agent.ts';

describe('the diff', () => {
  test('lists and shows awkward names, whatever the repository’s diff settings', async () => {
    const { core, repo } = await startQuick({
      name: 'my repo é',
      files: { 'old.txt': 'same\nlines\n', 'gone.txt': 'x\n' },
    });
    for (const [key, value] of Object.entries({
      'diff.noprefix': 'true',
      'diff.external': 'false',
      'color.ui': 'always',
    })) {
      repo.git('config', key, value);
    }
    const session = await core.run(
      `$ mkdir 日本語; echo 1 > '日本語/a b.md'; echo 2 > ./-x.txt; echo 3 > 'say "hi".txt'; echo 4 > '*'; printf '\\0' > bin\n$ mv old.txt new.txt; rm gone.txt`,
    );
    const { files, range } = await core.call('changes.list', { sessionId: session.id });
    expect(files.map(({ path, status, additions, binary }) => [path, status, binary ? 'binary' : additions])).toEqual([
      ['*', 'added', 1],
      ['-x.txt', 'added', 1],
      ['bin', 'added', 'binary'],
      ['gone.txt', 'deleted', 0],
      ['new.txt', 'renamed', 0],
      ['say "hi".txt', 'added', 1],
      ['日本語/a b.md', 'added', 1],
    ]);
    const patches = await Promise.all(
      files.map((file) => core.call('changes.patch', { sessionId: session.id, range, file })),
    );
    expect(patches.map(({ patch }) => patch.match(/^diff --git "?a\//gm).length)).toEqual(Array(7).fill(1));
    expect(patches.at(-1).patch).toMatch(/\+\+\+ b\/日本語\/a b.md\t\n@@ -0,0 \+1 @@\n\+1\n/);
  });

  test('cuts a huge file and still shows the small one', async () => {
    const { core } = await startQuick();
    const { id: sessionId } = await core.run('$ head -c 5000000 /dev/zero | tr "\\0" x > huge.txt; echo a > small.txt');
    const { files, range } = await core.call('changes.list', { sessionId });
    const patch = (file, large) => core.call('changes.patch', { sessionId, range, file, large });
    expect((await patch(files[0])).truncated).toBe(true);
    expect((await patch(files[0], true)).patch.length).toBeGreaterThan(5_000_000);
    expect((await patch(files[1])).patch).toContain('+a');
  });

  test("shows only the session's own work after it has merged its base", async () => {
    const { core, repo } = await startQuick();
    const session = await core.run('$ echo a > a.txt');
    repo.write({ 'theirs.txt': 'x' });
    repo.commit('Theirs');
    await core.followUp(session, '$ git merge --no-edit main');
    expect(await core.changedPaths(session)).toEqual(['a.txt']);
    repo.git('reset', '--quiet', '--hard', 'HEAD^');
    repo.git('branch', '--move', 'main', 'renamed');
    expect(await core.changedPaths(session)).toEqual(['a.txt', 'theirs.txt']);
    await expect(core.changedPaths(session, 3)).rejects.toThrow('numbered from 1 to 2');
  });

  test('and the header follow the real HEAD when the agent switches branch or detaches', async () => {
    const { core, repo } = await startQuick();
    const session = await core.run('$ echo a > a.txt');
    expect(await core.followUp(session, '$ git switch -c other main; echo b > b.txt')).toMatchObject({
      branch: 'other',
      ahead: 1,
    });
    expect([await core.changedPaths(session), repo.git('show', 'other:b.txt')]).toEqual([['b.txt'], 'b']);
    expect(await core.followUp(session, '$ git switch --detach; echo c > c.txt')).toMatchObject({
      branch: null,
      ahead: 2,
    });
    expect(await core.changedPaths(session)).toEqual(['b.txt', 'c.txt']);
    expect((await core.call('sessions.loss', { id: session.id })).commitCount).toBe(2);
  });

  test('says what it could not take', async () => {
    const { core } = await startQuick();
    const session = await core.run('$ git init nested; echo a > a.txt');
    expect(await core.said(session, 'warning')).toEqual([expect.stringContaining('missing from the diff')]);
    expect([session.ahead, await core.changedPaths(session)]).toEqual([1, ['a.txt']]);
  });
});
