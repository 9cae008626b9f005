import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { startCore, startWithProject } from '../../testing/core.ts';
import { living } from '../../testing/processes.ts';
import { pidIn, writeProgram } from '../../testing/programs.ts';
import { switchToQuickAgent } from '../../testing/quick-agent.ts';
import { createRepository, gitIn } from '../../testing/repositories.ts';

async function start(...options) {
  const started = await startWithProject(...options);
  await switchToQuickAgent(started.core);
  return started;
}

const read = (session, file) => readFileSync(join(session.worktreePath, file), 'utf8');
const hook = (repo, name, lines) => writeProgram(join(repo.path, '.git', 'hooks', name), lines);
const branches = (repo) => repo.git('for-each-ref', '--format=%(refname)').split('\n');
const queued = async (core, session) => (await core.state(session)).queue.prompts.map((prompt) => prompt.text);

describe('where a session starts', () => {
  test('on trunk with only an upstream remote, it has the commits that were never pushed', async () => {
    const { core, repo } = await start({ branch: 'trunk' });
    repo.git('remote', 'add', 'upstream', createRepository(core.sandbox, { branch: 'trunk' }).path);
    repo.git('fetch', '--quiet', 'upstream');
    repo.git('branch', '--set-upstream-to', 'upstream/trunk');
    repo.write({ 'unpushed.txt': 'mine\n' });
    repo.commit('Not pushed');

    const session = await core.run('$ echo a > a.txt');
    expect(session).toMatchObject({ status: 'completed', baseBranch: 'trunk' });
    expect(read(session, 'unpushed.txt')).toBe('mine\n');
    expect(await core.changedPaths(session)).toEqual(['a.txt']);
  });

  test('from a chosen base, and a base that is not there is refused with nothing made', async () => {
    const { core, repo } = await start();
    repo.git('tag', 'v1');
    repo.write({ 'later.txt': 'x' });
    repo.commit('Later');
    const session = await core.run('Old', { place: { kind: 'new-branch', base: 'v1' } });
    expect([session.baseBranch, existsSync(join(session.worktreePath, 'later.txt'))]).toEqual([null, false]);

    for (const base of ['nowhere', '--all']) {
      await expect(core.begin('Lost', { place: { kind: 'new-branch', base } })).rejects.toMatchObject({
        code: 'unknown_base',
      });
    }
    expect(await core.call('sessions.list', {})).toHaveLength(1);
  });

  test('on an existing branch, which deleting the session leaves', async () => {
    const { core, repo } = await start();
    repo.git('branch', 'feature/x');
    const on = (branch) => ({ place: { kind: 'existing-branch', branch } });
    const session = await core.run('$ echo a > a.txt', on('feature/x'));
    expect(session).toMatchObject({ branch: 'feature/x', baseBranch: 'main', ahead: 1 });
    await expect(core.begin('Again', on('feature/x'))).rejects.toMatchObject({ code: 'branch_in_use' });
    await expect(core.begin('Again', on('none'))).rejects.toMatchObject({ code: 'unknown_branch' });

    expect((await core.call('sessions.loss', { id: session.id })).commitCount).toBe(0);
    await core.call('sessions.delete', { id: session.id });
    expect(repo.git('show', 'feature/x:a.txt')).toBe('a');
  });

  test('in the main checkout, where it commits nothing, removes nothing and claims only its own work', async () => {
    const { core, repo } = await start();
    repo.write({ 'mine.txt': 'the user’s' });
    const place = { kind: 'main-checkout' };
    const session = await core.run('$ echo a > a.txt', { place });
    expect(session).toMatchObject({ worktreePath: repo.path, branch: 'main', commitMode: 'disabled' });
    expect(await core.changedPaths(session)).toEqual(['a.txt']);
    await expect(core.begin('Second', { place })).rejects.toMatchObject({ code: 'main_checkout_taken' });
    const checkpoints = core.call('sessions.update', { id: session.id, changes: { commitMode: 'checkpoint' } });
    await expect(checkpoints).rejects.toThrow('never commits');

    for (const action of ['archive', 'restore', 'delete']) await core.call(`sessions.${action}`, { id: session.id });
    expect(repo.git('status', '--porcelain')).toBe('?? a.txt\n?? mine.txt');
    expect(branches(repo)).toEqual(['refs/heads/main']);
  });

  test("where the project's .git is a file, in a new worktree", async () => {
    const core = await startCore();
    await switchToQuickAgent(core);
    const repo = createRepository(core.sandbox);
    const linked = join(core.sandbox.root, 'linked');
    repo.git('worktree', 'add', '--quiet', '-b', 'side', linked);
    repo.git(
      '-c',
      'protocol.file.allow=always',
      'submodule',
      '--quiet',
      'add',
      createRepository(core.sandbox).path,
      'inner',
    );

    for (const path of [linked, join(repo.path, 'inner')]) {
      await core.add(path);
      const session = await core.run('$ pwd; echo a > a.txt');
      expect(await core.said(session, 'assistant')).toEqual([session.worktreePath]);
      expect([existsSync(join(path, 'a.txt')), await core.changedPaths(session)]).toEqual([false, ['a.txt']]);
      await core.call('sessions.delete', { id: session.id });
      expect(gitIn(core.sandbox, path)('worktree', 'list')).not.toContain(session.worktreePath);
    }
  });

  test('emoji, Chinese and the same prompt at once each get their own branch and folder', async () => {
    const { core, repo } = await start();
    repo.git('branch', 'session/old');
    repo.git('branch', 'Fix-It');
    const sessions = await Promise.all(
      ['🎉🎉', '修复这个错误', 'Fix it', 'Fix it', 'HEAD'].map((text) => core.run(text)),
    );
    expect(sessions.map((session) => [session.name, session.branch, session.status])).toEqual([
      ['🎉🎉', 'session-2', 'completed'],
      ['修复这个错误', 'session-3', 'completed'],
      ['Fix it', 'fix-it-2', 'completed'],
      ['Fix it 3', 'fix-it-3', 'completed'],
      ['HEAD', 'head-session', 'completed'],
    ]);
    expect(new Set(sessions.map((session) => session.worktreePath)).size).toBe(5);
  });

  test("in the project's own worktree folder, which its checkout does not see", async () => {
    const { core, repo } = await start({}, { worktreeFolder: 'trees' });
    expect((await core.run('Here')).worktreePath).toBe(join(repo.path, 'trees', 'here'));
    expect(repo.git('status', '--porcelain')).toBe('');
  });
});

describe('making the worktree', () => {
  test('fills a submodule, never writes the shared config, and deletes cleanly', async () => {
    const { core, repo } = await start();
    const library = createRepository(core.sandbox, { files: { 'lib.txt': 'library\n' } });
    repo.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library.path, 'vendor/lib');
    repo.commit('Add the library');
    repo.git('config', 'submodule.recurse', 'true');
    repo.git('config', 'core.hooksPath', '.hooks');
    repo.git('remote', 'add', 'origin', repo.path);
    repo.git('fetch', '--quiet', 'origin');
    const config = readFileSync(join(repo.path, '.git', 'config'));
    const refs = branches(repo);

    const session = await core.run('$ echo a > a.txt', { place: { kind: 'new-branch', base: 'origin/main' } });
    expect(await core.said(session, 'warning')).toEqual([]);
    expect(read(session, 'vendor/lib/lib.txt')).toBe('library\n');
    expect(gitIn(core.sandbox, join(session.worktreePath, 'vendor/lib'))('remote', 'get-url', 'origin')).toBe(
      library.path,
    );
    await core.call('sessions.delete', { id: session.id });
    expect(readFileSync(join(repo.path, '.git', 'config'))).toEqual(config);
    expect([existsSync(session.worktreePath), branches(repo)]).toEqual([false, refs]);

    repo.git('submodule', '--quiet', 'deinit', '--all');
    expect(await core.said(await core.run('Again'), 'warning')).toEqual([
      expect.stringContaining('vendor/lib is empty'),
    ]);
  });

  test('fails by name when a required filter is missing, leaves nothing, starts no agent and keeps the prompt', async () => {
    const { core, repo } = await start({ files: { '.gitattributes': '*.bin filter=big\n', 'a.bin': 'data' } });
    repo.git('config', 'filter.big.smudge', 'no-such-program');
    repo.git('config', 'filter.big.required', 'true');
    const session = await core.run('$ echo ran');
    expect(session).toMatchObject({
      status: 'failed',
      worktreeMade: false,
      error: expect.stringContaining('no-such-program'),
    });
    expect([branches(repo), readdirSync(dirname(session.worktreePath))]).toEqual([['refs/heads/main'], []]);
    expect(await queued(core, session)).toEqual(['$ echo ran']);

    repo.git('config', '--remove-section', 'filter.big');
    expect((await core.settled(await core.call('sessions.retry', { id: session.id }))).status).toBe('completed');
    expect(await core.said(session, 'assistant')).toEqual(['ran']);
  });

  test('goes on with a warning when the post-checkout hook fails', async () => {
    const { core, repo } = await start();
    hook(repo, 'post-checkout', 'echo "no luck" >&2; exit 1');
    const session = await core.run('$ echo a > a.txt');
    expect(session.status).toBe('completed');
    expect(await core.said(session, 'warning')).toEqual([expect.stringMatching(/post-checkout hook failed: no luck/)]);
  });

  test("shows a slow hook's progress, and can be cancelled and then used", async () => {
    const { core, repo } = await start();
    const pidFile = join(core.sandbox.root, 'pid');
    hook(repo, 'post-checkout', `echo $$ > ${pidFile}; echo "Installing things"; sleep 400`);
    const session = await core.begin('$ echo ran');
    await expect.poll(async () => (await core.state(session)).progress).toBe('Making the worktree: Installing things');
    expect(await core.call('sessions.stop', { id: session.id })).toMatchObject({
      status: 'stopped',
      worktreeMade: true,
    });
    expect(await living([pidIn(pidFile)])).toEqual([]);
    expect(await core.said(session, 'warning')).toEqual([expect.stringContaining('was cancelled')]);
    expect((await core.settled(await core.call('sessions.resume', { id: session.id }))).preview).toBe('ran');
  });

  test('copies the chosen ignored files, then runs the build script and shows its output', async () => {
    const { core, repo } = await start(
      { files: { '.gitignore': '.env*\nlocal/\n*.log\n', 'app/a.txt': '' } },
      {
        copyFiles: ['.env*', 'local/key.pem', 'secret.txt', '../outside'],
        buildScript: '\uFEFFcat .env\r\n\r\necho built >&2\r\n',
      },
    );
    const files = {
      '.env': 'A=1\n',
      'app/.env.test': 'B',
      'local/key.pem': 'K',
      'local/big': '',
      'x.log': '',
      'secret.txt': '',
    };
    repo.write({ ...files, '.gitignore': '.env*\nlocal/\n*.log\nsecret.txt\n' });
    const session = await core.run('Go');
    const there = Object.keys(files).filter((file) => existsSync(join(session.worktreePath, file)));
    expect(there).toEqual(['.env', 'app/.env.test', 'local/key.pem']);
    expect(await core.said(session, 'warning')).toEqual([expect.stringContaining('Not copied: secret.txt')]);
    expect((await core.said(session, 'script')).join('\n').split('\n').sort()).toEqual(['A=1', 'built']);
  });

  test('a failing build script holds the prompt until it is fixed, or the user goes on without it', async () => {
    const { core, project } = await start({}, { buildScript: 'echo "missing tool" >&2\nexit 3' });
    const [fixed, skipped] = [await core.run('$ cat built'), await core.run('$ echo anyway')];
    expect(fixed).toMatchObject({
      status: 'failed',
      remedy: 'build',
      error: expect.stringContaining('code 3 (missing tool)'),
    });
    expect(await queued(core, fixed)).toEqual(['$ cat built']);
    expect((await core.settled(await core.call('sessions.resume', { id: skipped.id }))).preview).toBe('anyway');

    await core.call('projects.update', { id: project.id, changes: { buildScript: 'echo yes > built' } });
    expect((await core.settled(await core.call('sessions.build', { id: fixed.id }))).preview).toBe('yes');
  });

  test("a build script's flood is cut, and its end kept", async () => {
    const { core } = await start({}, { buildScript: 'yes | head -c 30000000\necho last' });
    const output = (await core.said(await core.run('Go'), 'script')).join('');
    expect(output.length).toBeLessThan(1_100_000);
    expect(output).toMatch(/characters left out\][y\s]*last$/);
  });
});

describe('committing', () => {
  test('each mode does what it says, with the session’s own prefix and template', async () => {
    const { core, repo } = await start({}, { commitCheckpointPrefix: 'wip: ' });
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

    await core.call('settings.set', { key: 'claudeExecutablePath', value: '' });
    const structured = await core.run('[[write a.txt a]]', {
      commitMode: 'structured',
      commitTemplate: 'COMMIT-TEMPLATE',
    });
    expect(core.lastRequest()).toContain('COMMIT-TEMPLATE');
    await core.followUp(structured, '[[write b.txt b]] [[run git add -A && git commit -m "feat: own words"]]');
    expect(await core.said(structured, 'warning')).toEqual([expect.stringContaining('left work uncommitted')]);
    expect(subjects(structured)).toBe('feat: own words');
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
    const { core, repo } = await start();
    arrange(repo);
    const session = await core.run('$ echo a > a.txt');
    expect(session).toMatchObject({ status: 'completed', ahead: 0 });
    expect(await core.said(session, 'warning')).toEqual([expect.stringMatching(message)]);
    expect([read(session, 'a.txt'), await core.changedPaths(session, 1)]).toEqual(['a\n', ['a.txt']]);
  });

  test('a sparse checkout stays sparse, and loses no file from its branch', async () => {
    const { core, repo } = await start({ files: { 'in/a.txt': 'a', 'out/b.txt': 'b' } });
    repo.git('sparse-checkout', 'set', 'in');
    const session = await core.run('$ echo new > in/a.txt; echo c > c.txt');
    expect(repo.git('ls-tree', '-r', '--name-only', session.branch)).toBe('c.txt\nin/a.txt\nout/b.txt');
    expect(gitIn(core.sandbox, session.worktreePath)('status', '--porcelain')).toBe('');
    expect([existsSync(join(session.worktreePath, 'out')), await core.changedPaths(session)]).toEqual([
      false,
      ['c.txt', 'in/a.txt'],
    ]);
  });

  test('a hanging hook can be cancelled', async () => {
    const { core, repo } = await start();
    hook(repo, 'pre-commit', 'echo Linting; sleep 400');
    const session = await core.begin('$ echo a > a.txt');
    await expect.poll(async () => (await core.state(session)).progress).toContain('Committing a checkpoint');
    await core.call('sessions.stop', { id: session.id });
    expect(await core.said(session, 'warning')).toEqual([expect.stringContaining('checkpoint was cancelled')]);
    expect(await core.changedPaths(session, 1)).toEqual(['a.txt']);
  });

  test.each(['merge', 'merge --squash'])('conflict markers are never committed after a %s', async (merge) => {
    const { core, repo } = await start();
    const session = await core.run('$ echo mine > README.md');
    repo.write({ 'README.md': 'theirs\n' });
    repo.commit('Theirs');
    await core.followUp(session, `$ git ${merge} main`);
    expect(await core.said(session, 'warning')).toEqual([expect.stringContaining('a merge is under way')]);
    expect(repo.git('show', `${session.branch}:README.md`)).toBe('mine');
  });

  test('a lock that is not ours is reported and left', async () => {
    const { core } = await start();
    const session = await core.run('$ touch a.txt "$(git rev-parse --git-path index.lock)"');
    expect(await core.said(session, 'warning')).toEqual([expect.stringContaining('index.lock')]);
    expect(existsSync(gitIn(core.sandbox, session.worktreePath)('rev-parse', '--git-path', 'index.lock'))).toBe(true);
    expect(await core.changedPaths(session, 1)).toEqual(['a.txt']);
  });

  test('the user makes 200 commits in a watched worktree and never meets a lock', async () => {
    const { core } = await start();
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

describe('the diff', () => {
  test('lists and shows awkward names, whatever the repository’s diff settings', async () => {
    const { core, repo } = await start({ name: 'my repo é', files: { 'old.txt': 'same\nlines\n', 'gone.txt': 'x\n' } });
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
    const { core } = await start();
    const { id: sessionId } = await core.run('$ head -c 5000000 /dev/zero | tr "\\0" x > huge.txt; echo a > small.txt');
    const { files, range } = await core.call('changes.list', { sessionId });
    const patch = (file, large) => core.call('changes.patch', { sessionId, range, file, large });
    expect((await patch(files[0])).truncated).toBe(true);
    expect((await patch(files[0], true)).patch.length).toBeGreaterThan(5_000_000);
    expect((await patch(files[1])).patch).toContain('+a');
  });

  test("shows only the session's own work after it has merged its base", async () => {
    const { core, repo } = await start();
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
    const { core, repo } = await start();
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
    const { core } = await start();
    const session = await core.run('$ git init nested; echo a > a.txt');
    expect(await core.said(session, 'warning')).toEqual([expect.stringContaining('missing from the diff')]);
    expect([session.ahead, await core.changedPaths(session)]).toEqual([1, ['a.txt']]);
  });
});

describe('a worktree deleted from outside', () => {
  test('is made again at the same path by the next prompt, with its uncommitted work and its conversation', async () => {
    const { core } = await startWithProject({}, { commitMode: 'disabled', buildScript: 'echo built' });
    const session = await core.run('[[write a.txt a]] [[run rm README.md]] [[stream 3 0]]');
    rmSync(session.worktreePath, { recursive: true });
    expect(await core.changedPaths(session)).toEqual(['README.md', 'a.txt']);

    const after = await core.followUp(session, '[[write b.txt b]]');
    expect(after).toMatchObject({ status: 'completed', worktreePath: session.worktreePath });
    expect(await core.said(session, 'warning')).toEqual([expect.stringContaining('had been deleted')]);
    expect(gitIn(core.sandbox, session.worktreePath)('status', '--porcelain')).toBe(' D README.md\n?? a.txt\n?? b.txt');
    expect(await core.said(session, 'script')).toEqual(['built', 'built']);
    expect(core.lastRequest()).toContain('word0 word1 word2');
  });

  test('never lets the agent fall into the repository above, and keeps what was found there', async () => {
    const { core, repo } = await start({}, { worktreeFolder: 'trees' });
    const session = await core.run('$ echo a > a.txt');
    repo.git('worktree', 'remove', session.worktreePath);
    repo.git('branch', '-D', session.branch);
    mkdirSync(session.worktreePath);
    writeFileSync(join(session.worktreePath, 'stray.txt'), 'kept');

    await core.followUp(session, '$ echo b > b.txt');
    expect(await core.changedPaths(session)).toEqual(['a.txt', 'b.txt']);
    expect(repo.git('rev-list', '--count', 'main')).toBe('1');
    const aside = (await core.said(session, 'warning'))[0].match(/moved to (.*)\.$/)[1];
    expect(readFileSync(join(aside, 'stray.txt'), 'utf8')).toBe('kept');
  });
});

test('deleting lists the unmerged work, then takes all that is the session’s and nothing else', async () => {
  const { core, repo } = await start({ files: { '.gitignore': 'node_modules\n.env\n' } });
  const outside = createRepository(core.sandbox).path;
  const session = await core.run('Add a\n$ echo a > a.txt');
  const { id } = session;
  symlinkSync(outside, join(session.worktreePath, 'node_modules'));
  writeFileSync(join(session.worktreePath, 'loose.txt'), '');
  await core.call('uiState.set', { key: `session.${id}.draft`, value: 'words' });
  await core.call('uiState.set', { key: 'selection', value: id });
  expect(await core.call('sessions.loss', { id })).toEqual({
    commits: ['checkpoint: Add a'],
    commitCount: 1,
    files: ['loose.txt'],
    fileCount: 1,
    ignored: ['node_modules'],
  });

  await core.call('sessions.delete', { id });
  expect(readdirSync(outside).sort()).toEqual(['.git', 'README.md']);
  expect([existsSync(session.worktreePath), branches(repo)]).toEqual([false, ['refs/heads/main']]);
  expect(repo.git('worktree', 'list').split('\n')).toHaveLength(1);
  for (const table of ['sessions', 'session_outputs', 'conversation_messages', 'prompt_markers', 'execution_diffs']) {
    expect(core.rows(`SELECT id FROM ${table}`)).toEqual([]);
  }
  expect(await core.call('uiState.all', {})).toEqual({ selection: id });
  await expect(core.call('sessions.stop', { id })).rejects.toMatchObject({ code: 'unknown_session' });
});
