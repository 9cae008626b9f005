import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from './support/fixtures.ts';

test('binary, large, renamed and many files all list, and only those in view are drawn', async ({ crystal }) => {
  await crystal.openProject({ 'c-old.txt': 'the same\n' });
  await crystal.turn(1, 'Begin');
  await expect(crystal.changes).toContainText('No changes yet');
  const { worktreePath } = await crystal.onlySession();
  const write = (name: string, content: string | Uint8Array): void => writeFileSync(join(worktreePath, name), content);
  write('a.bin', new Uint8Array([0, 1, 2]));
  write('b-one-line.json', 'x'.repeat(5_000_000));
  renameSync(join(worktreePath, 'c-old.txt'), join(worktreePath, 'c 日本語.txt'));
  write('d-long.txt', Array.from({ length: 20_000 }, (_, line) => `line ${line}\n`).join(''));
  for (let file = 100; file < 400; file++) write(`e-${file}.txt`, `file ${file}\n`);

  await crystal.page.evaluate(() => window.dispatchEvent(new Event('focus')));
  const diff = (name: string) => crystal.changes.getByRole('article', { name });
  await expect(crystal.changes).toContainText('304 files');
  await expect(diff('a.bin')).toContainText('A binary file');
  await expect(diff('b-one-line.json')).toContainText('A large change');
  await expect(diff('c 日本語.txt')).toContainText('Renamed, with the same contents');
  expect(await crystal.changes.getByRole('article').count()).toBeLessThan(40);

  await crystal.button('Show it', diff('d-long.txt')).click();
  await expect(crystal.changes.getByText('line 3', { exact: true })).toBeVisible();
  expect(await crystal.changes.getByRole('insertion').count()).toBeLessThan(500);
  await crystal.changes.getByRole('listbox').press('End');
  await expect(crystal.changes.getByText('file 399')).toBeInViewport();
});

test('panes resize, collapse and are remembered', async ({ crystal }) => {
  await crystal.openProject();
  await crystal.turn(1, 'Begin');
  const { page } = crystal;
  const width = async (): Promise<number> => (await crystal.changes.boundingBox())?.width ?? 0;
  const edge = (await page.getByRole('separator', { name: 'Resize the changes' }).boundingBox())?.x ?? 0;
  const wider = (await width()) + 100;
  await page.mouse.move(edge, 400);
  await page.mouse.down();
  await page.mouse.move(edge - 100, 400, { steps: 4 });
  await page.mouse.up();
  await expect.poll(width).toBeCloseTo(wider, -1);

  await page.keyboard.press('ControlOrMeta+Shift+D');
  await expect(crystal.changes).toBeHidden();
  await page.keyboard.press('ControlOrMeta+B');
  await page.reload();
  await expect(crystal.footer(1)).toBeVisible();
  await expect(crystal.changes).toBeHidden();
  await expect(page.getByRole('tree')).toBeHidden();
  await crystal.button('Changes').click();
  await expect.poll(width).toBeCloseTo(wider, -1);
  await crystal.button('Sidebar').click();
  await expect(page.getByRole('tree')).toBeVisible();
  await expect.poll(width).toBeCloseTo(wider, -1);
});
