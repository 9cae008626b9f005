import { chmodSync, renameSync } from 'node:fs';
import { expect } from '@playwright/test';
import { test } from './support/fixtures.ts';
import { topOf, worktreeOf } from './support/review.ts';

test('binary, large, generated, renamed and many files all list, and only what is in view is drawn', async ({
  crystal,
}) => {
  await crystal.openProject({ 'b-run.sh': 'true\n', 'c-old.txt': 'the same\n', 'c-spaces.txt': 'a\n' });
  await crystal.turn(1, 'Begin');
  const { page, changes } = crystal;
  await expect(changes).toContainText('No changes yet');
  const { at, write } = await worktreeOf(crystal);
  write('a.bin', new Uint8Array([0, 1, 2]));
  write('b-one-line.txt', 'x'.repeat(5_000_000));
  chmodSync(at('b-run.sh'), 0o755);
  renameSync(at('c-old.txt'), at('c 日本語.txt'));
  write('c-spaces.txt', `${' '.repeat(200)}a\n`);
  write('c.lock', 'locked\n');
  write('d-long.txt', Array.from({ length: 20_000 }, (_, line) => `line ${line}\n`).join(''));
  for (let file = 100; file < 400; file++) write(`e-${file}.txt`, `file ${file}\n`);

  const diff = (name: string) => changes.getByRole('article', { name });
  async function toggle(name: string): Promise<void> {
    await crystal.button('How diffs are shown').click();
    await page.getByRole('menuitemcheckbox', { name }).click();
  }
  await expect(changes).toContainText('307 files');
  await expect(diff('a.bin')).toContainText('A binary file, added · 3 bytes');
  await expect(diff('b-one-line.txt')).toContainText('A large change · 4.8 MB');
  await expect(diff('b-run.sh')).toContainText('now executable');
  await expect(diff('c 日本語.txt')).toContainText('Renamed, with the same contents');
  await expect(diff('c.lock')).toContainText('A generated file');
  expect(await changes.getByRole('article').count()).toBeLessThan(40);

  const farRight = diff('c-spaces.txt').getByRole('insertion').getByText('a', { exact: true });
  await toggle('Wrap long lines');
  await expect(farRight).not.toBeInViewport();
  await diff('c-spaces.txt').hover();
  await page.mouse.wheel(5000, 0);
  await expect(farRight).toBeInViewport();
  await toggle('Wrap long lines');
  await toggle('Hide whitespace changes');
  await expect(diff('c-spaces.txt')).toContainText('Only whitespace changed');

  await crystal.button('Show it', diff('d-long.txt')).click();
  await expect(changes.getByText('line 3', { exact: true })).toBeVisible();
  await page.mouse.wheel(0, 100_000);
  await expect(changes.getByText('line 3', { exact: true })).toBeHidden();
  expect(await changes.getByRole('insertion').count()).toBeLessThan(200);
  const read = changes.getByText((await changes.getByRole('insertion').nth(50).textContent()) ?? '', { exact: true });
  const place = await topOf(read);
  write('a-above.txt', 'one\ntwo\n');
  await expect(changes).toContainText('308 files');
  expect(await topOf(read)).toBeCloseTo(Number(place), 0);

  await changes.getByRole('listbox').press('End');
  await expect(changes.getByText('file 399')).toBeInViewport();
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

test('the top of a long diff shows before the rest is counted, and is not taken for all of it @browser', async ({
  crystal,
}) => {
  let counted = Promise.resolve();
  await crystal.open((page) =>
    page.routeWebSocket('**/api', (socket) => {
      const server = socket.connectToServer();
      socket.onMessage(async (message) => {
        if (message.includes('changes.list')) await counted;
        server.send(message);
      });
    }),
  );
  await crystal.openProject(undefined, { defaultPermissionMode: 'ignore' });
  await crystal.turn(1, 'Many [[run for file in $(seq 100 199); do seq 200 > $file.txt; done]]');
  const { page, changes } = crystal;
  await expect(changes).toContainText('100 files');

  const { promise, resolve } = Promise.withResolvers<void>();
  counted = promise;
  await page.reload();
  await expect(changes.getByRole('article', { name: '100.txt' }).getByRole('insertion').first()).toBeVisible();
  await expect(changes).not.toContainText(/\d files/);
  resolve();
  await expect(changes).toContainText('100 files');
  await changes.getByRole('listbox').press('End');
  await expect(changes.getByRole('article', { name: '199.txt' })).toBeInViewport();
});
