import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { writeProgram } from '../../../testing/programs.ts';
import { createRepository } from '../../../testing/repositories.ts';
import { createSandbox } from '../../../testing/sandbox.ts';
import { readCheckout } from '../commands/checkout.ts';
import { readDifference } from '../commands/diff.ts';
import { PrivateIndex } from '../commands/private-index.ts';
import { Git } from '../run/runner.ts';
import { commitSnapshot, stageWorktreeTree, writeWorktreeTree } from './snapshot.ts';

async function start(options) {
  const sandbox = await createSandbox();
  onTestFinished(sandbox.dispose);
  const repo = createRepository(sandbox, options);
  const git = new Git(async () => sandbox.env, sandbox.env.TMPDIR).at(repo.path);
  async function changes() {
    const checkout = await readCheckout(git);
    return (await readDifference(git, { from: checkout.head, to: (await writeWorktreeTree(checkout)).tree })).files;
  }
  return { sandbox, repo, git, changes };
}

test('a snapshot leaves the index and HEAD alone, and needs no hook, signer or user name', async () => {
  const { sandbox, repo, git } = await start();
  repo.write({ 'staged.txt': 'one' });
  repo.git('add', 'staged.txt');
  repo.write({ 'staged.txt': 'two', 'new.txt': 'new' });
  const ran = join(sandbox.root, 'ran');
  for (const name of ['post-index-change', 'reference-transaction'])
    writeProgram(join(repo.path, '.git/hooks', name), `touch ${ran}`);
  for (const setting of [
    ['commit.gpgsign', 'true'],
    ['gpg.program', 'false'],
    ['user.name', ''],
  ])
    repo.git('config', ...setting);
  const state = () => [readFileSync(join(repo.path, '.git/index')), repo.git('rev-parse', 'HEAD')];
  const before = state();

  const checkout = await readCheckout(git);
  await commitSnapshot(checkout, (await writeWorktreeTree(checkout)).tree, 'refs/crystal/s/1');
  expect(repo.git('show', 'refs/crystal/s/1:staged.txt', 'refs/crystal/s/1:new.txt')).toBe('twonew');
  expect([state(), existsSync(ran)]).toEqual([before, false]);
});

test.each([
  ['nothing', () => {}, true, 'A  new.txt', []],
  ['the user stages a file', (repo) => repo.git('add', '--force', 'a.log'), false, 'A  a.log\n?? new.txt', []],
  ['another git has the lock', (repo) => repo.write({ '.git/index.lock': '' }), false, '?? new.txt', ['index.lock']],
])(
  'when %s after a snapshot, its index replaces the real one only if that is safe',
  async (_what, act, installs, status, left) => {
    const { repo, git } = await start({ files: { '.gitignore': '*.log\n' } });
    repo.write({ 'new.txt': 'new', 'a.log': 'log' });
    const checkout = await readCheckout(git);
    await using index = new PrivateIndex(checkout);
    await stageWorktreeTree(checkout, index);
    act(repo);
    expect([await index.install(), repo.git('status', '--porcelain')]).toEqual([installs, status]);
    expect(readdirSync(checkout.gitDir).filter((name) => /^index./.test(name))).toEqual(left);
  },
);

test('an edit of the same size, in the same second as the index, is seen', async () => {
  const { repo, changes } = await start({ files: { 'a.txt': 'one' } });
  const [file, index] = [join(repo.path, 'a.txt'), join(repo.path, '.git/index')];
  const second = 1_700_000_000;
  repo.git('config', 'core.trustctime', 'false');
  utimesSync(file, second, second);
  repo.git('add', 'a.txt');
  writeFileSync(file, 'two');
  for (const path of [file, index]) utimesSync(path, second, second);
  expect(await changes()).toMatchObject([{ path: 'a.txt' }]);
});

test('in 30,000 files, a snapshot reads only what changed, also straight after a checkout', async () => {
  const files = Object.fromEntries(Array.from({ length: 30_000 }, (_, at) => [`${at % 100}/${at}.txt`, 'same']));
  const watched = Array.from({ length: 10 }, (_, at) => `${at}.watched`);
  const { sandbox, repo, changes } = await start({ files, commit: false });
  repo.write(Object.fromEntries(watched.map((name) => [name, name])));
  const index = join(repo.path, '.git/index');
  const second = 1_700_000_000;
  for (const name of watched) utimesSync(join(repo.path, name), second, second);
  repo.commit('Many files');
  // No older than the index, as after a checkout, so git cannot trust what it recorded of any file.
  utimesSync(index, second, second);
  expect(statSync(index).size).toBeGreaterThan(1_000_000);
  const log = join(sandbox.root, 'read');
  writeFileSync(join(repo.path, '.git/info/attributes'), '*.watched filter=count\n');
  repo.git('config', 'filter.count.clean', `echo %f >> ${log}; cat`);
  expect(await changes()).toEqual([]);

  writeFileSync(log, '');
  repo.write({ '3.watched': 'changed' });
  expect(await changes()).toMatchObject([{ path: '3.watched' }]);
  expect(new Set(readFileSync(log, 'utf8').trim().split('\n'))).toEqual(new Set(['3.watched']));
});

test('any file name is listed as it is, with its own counts', async () => {
  const { repo, changes } = await start({ files: { moved: 'a\nfile\nthat\nis\nrenamed\n' } });
  const name = fc
    .array(fc.constantFrom(...':\t\n "\'\\-*a日0'), { minLength: 1, maxLength: 5 })
    .map((parts) => parts.join(''));
  const property = fc.asyncProperty(
    fc.uniqueArray(name, { minLength: 1, maxLength: 6 }),
    async ([renamed, ...added]) => {
      repo.git('clean', '--force', '--quiet');
      rmSync(join(repo.path, 'moved'), { force: true });
      repo.write({ [renamed]: 'a\nfile\nthat\nis\nrenamed\n' });
      repo.write(Object.fromEntries(added.map((path, at) => [path, 'x\n'.repeat(at + 1)])));
      const listed = (await changes()).map(({ path, oldPath, additions }) => [path, [oldPath, additions]]);
      expect(new Map(listed)).toEqual(
        new Map([[renamed, ['moved', 0]], ...added.map((path, at) => [path, [null, at + 1]])]),
      );
    },
  );
  await fc.assert(property, { numRuns: 25 });
});

test('after any edits, a snapshot is what `git add --all` would stage', async () => {
  const files = { a: 'a', 'b/c': 'c', 'b/d/e': 'e', '.gitignore': 'ignored\n' };
  const { sandbox, repo, git } = await start({ files });
  const path = fc.constantFrom('a', 'a/x', 'b', 'b/c', 'b/d', 'ignored', 'new file', "$(printf 'caf\\351')");
  const action = fc.constantFrom(
    'rm -rf "P"',
    'rm -rf "P"; echo N > "P"',
    'rm -rf "P"; ln -s "$HOME" "P"',
    'rm -rf "P"; mkdir -p "P"; echo N > "P/x"',
    'chmod +x "P"',
    'git add -f "P"',
    'git add -N "P"',
    'git rm -rf --cached "P"',
  );
  const property = fc.asyncProperty(fc.array(fc.tuple(action, path), { maxLength: 7, minLength: 2 }), async (steps) => {
    const edits = steps.map(([command, name], at) =>
      command.replaceAll('P', () => name).replace('echo N', `echo ${at}`),
    );
    const script = ['git reset -q --hard', 'git clean -qfdx', ...edits, 'true'].join('\n');
    execFileSync('sh', ['-c', script], { cwd: repo.path, env: sandbox.env, stdio: 'ignore' });
    const { tree, leftOut } = await writeWorktreeTree(await readCheckout(git));
    repo.git('add', '--all');
    expect([tree, leftOut]).toEqual([repo.git('write-tree'), null]);
  });
  await fc.assert(property, { numRuns: 30 });
});
