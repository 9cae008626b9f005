import { chmodSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Locator } from '@playwright/test';
import { writeProgram } from '../testing/programs.ts';
import { expectAccessible } from './support/accessible.ts';
import type { Crystal } from './support/crystal.ts';
import { test } from './support/fixtures.ts';

const steps = Array.from({ length: 60 }, (_, at) => `export const step${at + 1} = round(${at + 1});\n`).join('');
const square = (fill: string): string =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><rect width="40" height="30" fill="${fill}"/></svg>\n`;

/** The session's worktree, as another program would use it. */
async function worktreeOf(crystal: Crystal) {
  const { worktreePath } = await crystal.onlySession();
  const at = (name: string): string => join(worktreePath, name);
  const read = (name: string): string => readFileSync(at(name), 'utf8');
  const write = (name: string, content: string | Uint8Array): void => writeFileSync(at(name), content);
  return {
    at,
    read,
    write,
    replace: (name: string, old: string, now: string) => write(name, read(name).replace(old, now)),
  };
}

const topOf = async (locator: Locator): Promise<number | undefined> => (await locator.boundingBox())?.y;

test('review a session: read, comment, mark, revert, edit, commit and send', async ({ crystal }) => {
  const files = { 'src/total.ts': steps, 'src/tax.ts': '\uFEFFexport const tax = 1;\r\n', 'logo.svg': square('red') };
  const repository = await crystal.openProject(files, { defaultPermissionMode: 'ignore' });
  const edit = `sed -i.old -e 's/round(5)/exact(5)/' -e 's/round(50)/exact(50)/' src/total.ts && rm src/total.ts.old`;
  await crystal.turn(1, `Round once\n[[run ${edit}]] [[say See \`tax.ts:1\`, src/total.ts:50 and \`nowhere.ts\`.]]`);
  const { page, changes } = crystal;
  const { keyboard } = page;
  const disk = await worktreeOf(crystal);
  const diffs = changes.getByRole('group', { name: 'Diffs' });
  const field = changes.getByRole('textbox', { name: 'Comment' });
  const comment = (name: string): Locator => changes.getByRole('group', { name: `Comment on ${name}`, exact: true });

  await test.step('changed words are marked, and context opens', async () => {
    await expect(diffs.locator('mark')).toHaveText(['round', 'exact', 'round', 'exact']);
    await expect(diffs.getByText('step10', { exact: true })).toBeHidden();
    await crystal.button('Show 20 more lines below').click();
    await expect(diffs).toContainText('step28 = round(28)');
    await expect(crystal.button('18 unchanged lines')).toBeAttached();
  });

  await test.step('a comment begun by keyboard follows its lines, stays still, and outlives a reload', async () => {
    await diffs.press('Home');
    await expect(diffs.locator('[data-after="1"]')).toBeInViewport();
    for (let line = 0; line < 6; line++) await keyboard.press('ArrowDown');
    await keyboard.press('Shift+ArrowDown');
    await keyboard.press('c');
    await keyboard.type('Cover ');
    const place = await topOf(field);
    disk.write('src/total.ts', `// Totals\n${disk.read('src/total.ts')}`);
    disk.write('logo.svg', square('blue'));
    await expect(comment('lines 6–7')).toBeVisible();
    await expect(changes.getByRole('option')).toHaveCount(2);
    expect(await topOf(field)).toBeCloseTo(place ?? 0, -1);
    await keyboard.type('refunds');
    await page.reload();
    await crystal.button('1 comment').click();
    await expect(field).toHaveValue('Cover refunds');
    await field.press('Enter');
    await expect(comment('lines 6–7')).toContainText('Draft');
  });

  await test.step('side by side, with a comment on the old side', async () => {
    await crystal.button('How diffs are shown').click();
    await page.getByRole('menuitemcheckbox', { name: 'Side by side' }).click();
    await expect(changes.getByRole('treeitem')).toHaveText([/logo.svg/, 'src', /total.ts/]);
    await diffs.locator('[data-before="50"]').getByTitle('Comment on this line').first().click();
    await keyboard.type('Why was this wrong?\n');
    await expect(comment('old line 50')).toContainText('Why was this wrong?');
    expect(await topOf(diffs.getByRole('deletion').last())).toBe(await topOf(diffs.getByRole('insertion').last()));
    await keyboard.press('k');
    await expect(changes.getByText(/^(Before|After) · 40 × 30/)).toHaveCount(2);
    await expectAccessible(page, 'side by side');
    await crystal.button('Back to the conversation').click();
  });

  await test.step('a viewed mark clears when the file changes', async () => {
    const viewed = changes.getByRole('option').getByRole('img', { name: 'viewed' });
    await keyboard.press('v');
    await expect(viewed).toHaveCount(1);
    await expect(changes.getByRole('option', { selected: true })).toContainText('total.ts');
    disk.write('logo.svg', square('green'));
    await expect(viewed).toHaveCount(0);
  });

  await test.step('a reverted hunk outdates its comment, until that is undone', async () => {
    await crystal.button('Revert hunk').nth(1).press('Enter');
    await expect(comment('lines 5–6')).toContainText('Outdated');
    await expect(comment('lines 5–6')).toContainText('exact(5)');
    expect(disk.read('src/total.ts')).toBe(steps.replace('round(50)', 'exact(50)'));
    await crystal.button('Undo').click();
    await expect(comment('lines 6–7')).toContainText('Draft');
  });

  await test.step('the editor follows the disk while clean, and asks once edited', async () => {
    const editor = (name: string): Locator => changes.getByRole('textbox', { name });
    await expect(crystal.transcript.getByRole('link')).toHaveText(['tax.ts:1', 'src/total.ts:50']);
    await crystal.transcript.getByRole('link', { name: 'src/total.ts:50' }).click();
    await expect(changes.locator('.cm-activeLine')).toContainText('step49');
    await keyboard.press('ControlOrMeta+P');
    await keyboard.type('tax:2');
    await expect(crystal.dialog.getByRole('option')).toHaveCount(1);
    await keyboard.press('Enter');
    await expect(editor('src/tax.ts')).toBeFocused();
    disk.replace('src/tax.ts', '1', '2');
    await expect(editor('src/tax.ts')).toContainText('tax = 2');
    await keyboard.type('// Mine\n');
    await page.reload();
    await expect(editor('src/tax.ts')).toContainText('// Mine');
    disk.replace('src/tax.ts', '2', '3');
    await expect(changes.getByRole('alert')).toContainText('changed on disk');
    await editor('src/tax.ts').press('ControlOrMeta+S');
    await expectAccessible(page, 'editor');
    expect(disk.read('src/tax.ts')).toContain('tax = 3');
    await crystal.button('Save mine anyway').click();
    await expect.poll(() => disk.read('src/tax.ts')).toBe('\uFEFFexport const tax = 2;\r\n// Mine\r\n');
  });

  await test.step('a commit by hand says why a hook refused it', async () => {
    const hook = join(repository.path, '.git', 'hooks', 'commit-msg');
    writeProgram(hook, 'grep -q ^tax: "$1" || { echo Name the area first >&2; exit 1; }');
    await changes.getByRole('tab', { name: 'Commits' }).click();
    await crystal.button('Commit…').click();
    await crystal.dialog.getByRole('checkbox', { name: 'logo.svg' }).uncheck();
    await crystal.dialog.getByLabel('Message').fill('Raise it');
    await crystal.button('Commit 2 files').click();
    await expect(crystal.dialog.getByRole('alert')).toContainText('Name the area first');
    await expectAccessible(page, 'commit');
    await crystal.dialog.getByLabel('Message').fill('tax: raise it');
    await keyboard.press('ControlOrMeta+Enter');
    await crystal.button(/^tax: raise it/).click();
    await expect(changes.getByRole('option')).toHaveText([/tax.ts/, /total.ts/]);
    await crystal.pick('Changes shown', 'Not committed');
    await expect(changes.getByRole('option')).toHaveText([/logo.svg/]);
  });

  await test.step('the comments go as one prompt, and what comes after is new', async () => {
    await crystal.pick('Changes shown', 'All turns');
    await changes.getByRole('option').last().click();
    await crystal.button('Send to Claude').click();
    await expect(crystal.footer(2)).toBeVisible();
    await expect(crystal.button('Send to Claude')).toBeHidden();
    expect(crystal.lastRequest).toMatch(
      /src\/total.ts, lines 6-7:.*exact\(5\).*Cover refunds.*line 50 of the old.*Why was/,
    );
    disk.write('NOTES.md', 'New\n');
    await crystal.pick('Changes shown', 'Since I last looked');
    await changes.getByRole('option').click();
    disk.write('README.md', 'Newer\n');
    await expect(changes.getByRole('option')).toHaveText([/NOTES.md/, /README.md/]);
    await crystal.button('Mark as seen').click();
    await expect(changes).toContainText('Nothing new');
    await crystal.button('Changes in turn 1').click();
    await expect(changes.getByRole('option')).toHaveText([/total.ts/]);
  });
});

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
  expect(await topOf(read)).toBe(place);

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
