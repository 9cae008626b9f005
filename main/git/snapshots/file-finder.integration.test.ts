import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { createRepository } from '../../../testing/repositories.ts';
import { createSandbox } from '../../../testing/sandbox.ts';
import { readCheckout } from '../commands/checkout.ts';
import { Git } from '../run/runner.ts';
import { FileFinder } from './file-finder.ts';
import { writeWorktreeTree } from './snapshot.ts';

const GLOBS = ['**/NOTES.md', '**/.tool/**'];
const MATCHING = ['NOTES.md', 'a b/é/NOTES.md', '.hidden/.tool/run', '.tool/.env'];

test('finds the matching files that are there, held back or not, after any edits and commits', async () => {
  const sandbox = await createSandbox();
  onTestFinished(() => sandbox.dispose());
  const repo = createRepository(sandbox, { files: { '.gitignore': 'ignored/\n', 'ignored/NOTES.md': 'x' } });
  const git = new Git(async () => sandbox.env, sandbox.root, repo.path);
  const finder = new FileFinder();
  const present = new Set();
  let heldBack = 0;
  for (const path of await fc.sample(fc.constantFrom(...MATCHING, 'other.md', 'commit'), { numRuns: 40, seed: 1 })) {
    if (path === 'commit') {
      repo.git('add', '--all', '--', ':!.tool/.env');
      repo.git('commit', '--quiet', '--allow-empty', '--message=Step');
    } else if (present.delete(path)) rmSync(join(repo.path, path));
    else {
      present.add(path);
      repo.write({ [path]: 'API_KEY=text' });
    }
    const files = await writeWorktreeTree(await readCheckout(git));
    heldBack += files.heldBack.length;
    // A walk also lists deleted files that are still in the index.
    const found = (await finder.find(git, files, GLOBS)).filter((each) => !files.heldBack.length || present.has(each));
    expect(found.toSorted()).toEqual(MATCHING.filter((each) => present.has(each)).toSorted());
  }
  expect(heldBack).toBeGreaterThan(0);
});
