import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { createRepository } from '../../testing/repositories.ts';
import { createSandbox } from '../../testing/sandbox.ts';
import { moveBranch } from './move-branch.ts';
import { Git } from './runner.ts';

// Each name may be a file on one side and a folder on another.
const paths = fc
  .subarray(['a', 'a/b', 'a/b/c', 'a/d', 'e', 'e/f', 'g', 'h', 'i'], { maxLength: 3 })
  .map((all) => all.filter((path) => !all.some((other) => other.startsWith(`${path}/`))));
const filesOf = (names, text) => Object.fromEntries(names.map((name) => [name, text]));

test('a branch moves with all its files or not at all, and never at the cost of a byte of the user’s', async () => {
  const sandbox = await createSandbox();
  onTestFinished(sandbox.dispose);
  const scratch = join(sandbox.root, 'scratch');
  mkdirSync(scratch);
  const outcomes = new Set();

  const property = fc.asyncProperty(paths, paths, paths, fc.boolean(), async (before, after, wanted, ignored) => {
    const repo = createRepository(sandbox, { files: filesOf(after, 'after'), commit: false });
    const to = repo.commit('After');
    for (const top of 'aeghi') rmSync(join(repo.path, top), { recursive: true, force: true });
    repo.write(filesOf(before, 'before'));
    const from = repo.commit('Before');
    const mine = wanted.filter(
      (path) => !before.some((old) => `${old}/`.startsWith(`${path}/`) !== `${path}/`.startsWith(`${old}/`)),
    );
    repo.write({ ...filesOf(mine, 'mine'), ...(ignored && { '.git/info/exclude': '*' }) });

    const git = new Git(async () => sandbox.env, scratch, repo.path);
    const moved = await moveBranch(git, { branch: 'main', from, to }, 'test', new AbortController().signal).then(
      Boolean,
      ({ code }) => {
        expect(code).toBe('files_in_the_way');
        return false;
      },
    );
    outcomes.add(moved);
    const read = (path) => {
      const file = join(repo.path, path);
      return existsSync(file) && statSync(file).isFile() && readFileSync(file, 'utf8');
    };
    const expected = { ...(moved ? filesOf(after, 'after') : filesOf(before, 'before')), ...filesOf(mine, 'mine') };
    expect(Object.keys(expected).map(read)).toEqual(Object.values(expected));
    expect(repo.git('rev-parse', 'main')).toBe(moved ? to : from);
    const touches = (path) =>
      [...before.filter((old) => old === path), ...after].some(
        (other) => `${other}/`.startsWith(`${path}/`) || path.startsWith(`${other}/`),
      );
    expect(moved).toBe(!mine.some(touches));
  });
  await fc.assert(property, { numRuns: 15 });
  expect(outcomes.size).toBe(2);
});
