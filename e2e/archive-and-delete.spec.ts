import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { neverAsk, test } from './support/fixtures.ts';

test('archive, undo, restore with uncommitted work, and delete after seeing what goes', async ({ crystal }) => {
  const repository = await crystal.openProject(undefined, neverAsk);
  await crystal.pick('Commit mode', 'No commits');
  await crystal.turn(1, 'Draft notes\n[[write notes.txt not committed]]');
  const { worktreePath } = await crystal.onlySession();

  await crystal.menu('Archive');
  await expect(crystal.row('Draft notes')).toBeHidden();
  await crystal.button('Undo').click();
  await expect(crystal.footer(1)).toBeVisible();
  await expect(crystal.row('Draft notes')).toBeVisible();

  await crystal.menu('Archive');
  await expect(crystal.button('Undo')).toBeVisible();
  expect(existsSync(worktreePath)).toBe(false);
  await crystal.button('Archived').click();
  await crystal.button(/^Draft notes/).click();
  await expect(crystal.changes.getByRole('insertion')).toHaveText('not committed');
  await crystal.button('Restore').click();
  await expect(crystal.prompt).toBeVisible();
  await expect.poll(() => existsSync(join(worktreePath, 'notes.txt'))).toBe(true);
  expect(readFileSync(join(worktreePath, 'notes.txt'), 'utf8')).toBe('not committed\n');

  await crystal.menu('Delete…');
  await expect(crystal.dialog).toContainText('1 uncommitted filenotes.txt');
  await crystal.button('Delete session').click();
  await expect(crystal.page.getByRole('heading', { name: 'New session' })).toBeVisible();
  await expect(crystal.row('Draft notes')).toBeHidden();
  expect(existsSync(worktreePath)).toBe(false);
  expect(repository.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
});
