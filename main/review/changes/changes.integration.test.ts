import { describe, expect, test } from 'vitest';
import { startWithProject } from '../../../testing/core.ts';

async function linesOf(core, { id: sessionId }, { before, after }, ignoreWhitespace = false) {
  const ids = { before: before?.id ?? null, after: after?.id ?? null };
  const { patch } = await core.call('changes.file', { sessionId, ...ids, ignoreWhitespace });
  return patch.match(/^@@.*/ms)?.[0] ?? '';
}

describe('the diff', () => {
  test('lists and shows awkward names, whatever the repository’s diff settings', async () => {
    const { core, repo } = await startWithProject({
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
    expect(await core.call('changes.firstFiles', { sessionId: session.id })).toEqual({ files, range });
    const { patch } = await core.call('changes.patch', { sessionId: session.id, range });
    expect(patch.match(/^diff --git "?a\//gm)).toHaveLength(7);
    expect(patch).toMatch(/\+\+\+ b\/日本語\/a b.md\t\n@@ -0,0 \+1 @@\n\+1\n/);
  });

  test.each([
    ['diff.noprefix', 'true'],
    ['diff.external', 'false'],
    ['color.ui', 'always'],
    ['core.autocrlf', 'true'],
  ])('is right with %s=%s', async (key, value) => {
    const { core, repo } = await startWithProject({ files: { 'a.txt': 'one\n\ntwo\nthree\n', 'same.txt': 'same\n' } });
    repo.git('config', key, value);
    const session = await core.run('$ sed -i.old s/two/2/ a.txt; rm a.txt.old');
    const { files, range } = await core.call('changes.list', { sessionId: session.id });
    expect(files).toMatchObject([{ path: 'a.txt', additions: 1, deletions: 1 }]);
    const hunk = '@@ -1,4 +1,4 @@\n one\n \n-two\n+2\n three\n';
    expect(await linesOf(core, session, files[0])).toBe(hunk);
    const { patch } = await core.call('changes.patch', { sessionId: session.id, range });
    expect(patch.slice(patch.indexOf('---'))).toBe(`--- a/a.txt\n+++ b/a.txt\n${hunk}`);
  });

  test('lists a 5 MB line, a binary and a small file with their sizes, and reads the small one alone', async () => {
    const { core } = await startWithProject();
    const session = await core.run(
      '$ head -c 5000000 /dev/zero | tr "\\0" x > huge.txt; printf "\\0\\377" > bin; echo a > small.txt',
    );
    const { files } = await core.call('changes.list', { sessionId: session.id });
    expect(files.map(({ path, binary, after }) => [path, binary, after.size])).toEqual([
      ['bin', true, 2],
      ['huge.txt', false, 5_000_000],
      ['small.txt', false, 2],
    ]);
    expect(await linesOf(core, session, files[2])).toBe('@@ -0,0 +1 @@\n+a\n');
    expect(await core.call('changes.image', { sessionId: session.id, id: files[0].after.id })).toBe('AP8=');
  });

  test('knows generated files, and can leave whitespace out', async () => {
    const attributes = 'api.ts linguist-generated\nkept.lock linguist-generated=false\n';
    const { core } = await startWithProject({
      files: { '.gitattributes': attributes, 'a.txt': 'a\nb\n', 'z.txt': 'z\n' },
    });
    const session = await core.run(
      `$ for f in api.ts kept.lock package-lock.json x.min.js; do echo $f > $f; done; printf '%9999s' 1 > bundle.js\n$ printf ' a\\nc\\n' > a.txt; echo ' z' > z.txt`,
    );
    const { files } = await core.call('changes.list', { sessionId: session.id, ignoreWhitespace: true });
    const generated = files.filter((file) => file.generated).map(({ path }) => path);
    expect(generated).toEqual(['api.ts', 'bundle.js', 'package-lock.json', 'x.min.js']);
    expect([files[0].additions, files.at(-1).additions]).toEqual([1, 0]);
    expect(await linesOf(core, session, files[0], true)).toBe('@@ -1,2 +1,2 @@\n  a\n-b\n+c\n');
    expect(await linesOf(core, session, files.at(-1), true)).toBe('');
  });

  test("shows only the session's own work after it has merged its base", async () => {
    const { core, repo } = await startWithProject();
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
    const { core, repo } = await startWithProject();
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
    const { core } = await startWithProject();
    const session = await core.run('$ rm README.md; mkfifo README.md; echo a > a.txt');
    expect(await core.said(session, 'warning')).toEqual([expect.stringContaining('missing from the diff')]);
    expect([session.ahead, await core.changedPaths(session)]).toEqual([1, ['a.txt']]);
  });
});
