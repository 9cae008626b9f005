import { expect, type Page } from '@playwright/test';
import { createRepository } from '../testing/repositories.ts';
import { expectAccessible } from './support/accessible.ts';
import { test } from './support/fixtures.ts';

const highlighted = (page: Page) => page.locator('[role=option][data-highlighted]');

async function fromPalette(page: Page, query: string, expected: string | RegExp) {
  await page.keyboard.press('ControlOrMeta+K');
  await page.keyboard.type(query);
  await expect(highlighted(page)).toContainText(expected);
  await page.keyboard.press('Enter');
}

test('the main job needs no mouse: add, prompt, approve, review, find, reuse, archive', async ({ crystal }) => {
  const repository = createRepository(crystal.sandbox, { name: 'shop' });
  await crystal.open();
  const { page } = crystal;
  const { keyboard } = page;
  const title = page.getByRole('heading', { level: 1 });
  async function send(text: string) {
    await expect(crystal.prompt).toBeFocused();
    await keyboard.insertText(text);
    await keyboard.press('Enter');
    await expect(crystal.prompt).toHaveValue('');
  }

  await expect(crystal.button('Add a project')).toBeVisible();
  await fromPalette(page, 'add pro', 'Add project');
  await expect(crystal.dialog.locator('input:focus')).toBeVisible();
  await keyboard.press('ControlOrMeta+A');
  await keyboard.insertText(repository.path);
  await keyboard.press('Enter');
  await expect(title).toHaveText('New session');

  const filler = Array.from({ length: 60 }, (_, line) => `Paragraph ${line}`).join('\\n\\n');
  await send(`Round the <b>tax</b>\n[[write tax.txt rounded]] [[say ${filler}]]`);
  await expect(crystal.button('Allow')).toBeVisible();
  await keyboard.press('ControlOrMeta+Shift+O');
  await expect(title).toHaveText('New session');
  await send('Gift cards\n[[say Cards are done.]]');
  await expect(crystal.footer(1)).toBeVisible();

  await keyboard.press('ControlOrMeta+J');
  await expect(crystal.button('Allow')).toBeInViewport();
  // Behind the widened changes it is not approved unseen: the first press only uncovers it.
  await keyboard.press('ControlOrMeta+Shift+X');
  await expect(page.locator('[inert] [aria-label=Transcript]')).toBeAttached();
  await keyboard.press('ControlOrMeta+Enter');
  await expect(crystal.prompt).toBeFocused();
  expect(await crystal.control('list')).toContainEqual(expect.objectContaining({ attention: 'approval' }));
  await keyboard.press('ControlOrMeta+Enter');
  await expect(crystal.changes.getByRole('insertion')).toHaveText('rounded');
  await expect(crystal.footer(1)).toBeVisible();
  await send('And the refunds\n[[say Refunds too.]]');
  await expect(crystal.footer(2)).toBeVisible();

  await test.step('the palette gives the focus back, and finds sessions and actions', async () => {
    await keyboard.press('ControlOrMeta+K');
    await expect(highlighted(page)).toContainText('Gift cards');
    await expect(page.getByRole('option', { name: 'Show or hide the changes' })).toContainText(/Shift\+D|⇧⌘D/);
    await expectAccessible(page, 'the palette');
    await keyboard.press('Escape');
    await expect(crystal.prompt).toBeFocused();
    await fromPalette(page, 'gift', 'Gift cards');
    await expect(title).toHaveText('Gift cards');
    await expect(crystal.prompt).toBeFocused();
    await fromPalette(page, 'rename', 'Rename');
    await expect(crystal.dialog.getByLabel('Name')).toBeFocused();
    await keyboard.type('Vouchers');
    await keyboard.press('Enter');
    await expect(title).toHaveText('Vouchers');
  });

  await test.step('an old prompt is reused below a draft, and jumped to', async () => {
    await expect(crystal.prompt).toBeFocused();
    await keyboard.type('Draft');
    await keyboard.press('ControlOrMeta+Shift+H');
    await expect(page.getByRole('option')).toHaveCount(3);
    await keyboard.type('REFUNDS');
    await expect(page.getByRole('option')).toHaveCount(1);
    await expect(page.getByRole('region', { name: 'The whole prompt' })).toContainText('[[say Refunds too.]]');
    await expectAccessible(page, 'prompt history');
    await keyboard.press('ControlOrMeta+Enter');
    await expect(crystal.prompt).toHaveValue('Draft\n\nAnd the refunds\n[[say Refunds too.]]');
    await expect(crystal.prompt).toBeFocused();

    await keyboard.press('ControlOrMeta+K');
    await keyboard.type('tax.txt rounded');
    await expect(highlighted(page)).toContainText('Search all messages');
    await keyboard.press('ArrowDown');
    await expect(highlighted(page)).toContainText('Search prompts');
    await keyboard.press('Enter');
    await expect(page.getByRole('option')).toHaveCount(1);
    await expect(highlighted(page)).toContainText('Round the <b>tax</b>');
    await keyboard.press('Enter');
    await expect(crystal.reply('Paragraph 0')).toBeInViewport();
    await expect(crystal.reply('Refunds too.')).not.toBeInViewport();
  });

  await keyboard.press('ControlOrMeta+/');
  await expect(crystal.dialog.getByRole('term').filter({ hasText: 'Next session that needs you' })).toBeVisible();
  await expectAccessible(page, 'the shortcuts');
  await keyboard.press('Escape');

  await fromPalette(page, 'archive', /^Archive This session/);
  await expect(crystal.row('Round the')).toBeHidden();
  await fromPalette(page, 'round tax', 'Round the');
  await expect(crystal.button('Restore')).toBeVisible();
  await fromPalette(page, 'restore', 'Restore');
  await expect(crystal.row('Round the')).toBeVisible();
});
