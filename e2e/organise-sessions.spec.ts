import { expect } from '@playwright/test';
import type { Session } from '../shared/api/sessions.ts';
import { createRepository } from '../testing/repositories.ts';
import { Seed } from '../testing/seed.ts';
import { expectAccessible } from './support/accessible.ts';
import { test } from './support/fixtures.ts';
import { dropFromDesktop, Sidebar } from './support/sidebar.ts';

test('every kind of drag with the mouse, and the same tree after a restart', async ({ crystal }) => {
  await crystal.open();
  const sidebar = new Sidebar(crystal);
  const [shop, docs] = [await sidebar.addProject('shop'), await sidebar.addProject('docs')];
  {
    using seed = new Seed(crystal.sandbox);
    for (const name of 'abc') seed.session(shop, name);
    seed.session(shop, 'd', { folder_id: seed.folder(shop, 'F') });
    seed.folder(shop, 'G');
    seed.session(docs, 'x');
  }
  await crystal.page.reload();
  const { mouse, keyboard } = crystal.page;
  await sidebar.shows('shop .a .b .c .F ..d .G docs .x');

  await test.step('to reorder, and into and out of folders', async () => {
    await sidebar.drag('a', 'b', 0.8);
    await sidebar.shows('shop .b .a .c .F ..d .G docs .x');
    await sidebar.drag('c', 'F', 0.5);
    await sidebar.shows('shop .b .a .F ..d ..c .G docs .x');
    await sidebar.drag('d', 'c', 0.9, 26);
    await sidebar.shows('shop .b .a .F ..c .d .G docs .x');
    await sidebar.drag('F', 'G', 0.5);
    await sidebar.shows('shop .b .a .d .G ..F ...c docs .x');
    await sidebar.drag('F', 'a', 0.2);
    await sidebar.shows('shop .b .F ..c .a .d .G docs .x');
    await keyboard.press('ControlOrMeta+z');
    await sidebar.shows('shop .b .a .d .G ..F ...c docs .x');
    await expect(crystal.page.getByRole('heading', { name: 'New session' })).toBeVisible();
  });

  await test.step('what is not allowed says so before the release, and Escape cancels', async () => {
    await sidebar.grab('G');
    await sidebar.point('F');
    await expect(sidebar.dragLabel).toContainText('A folder cannot go inside itself.');
    await sidebar.point('x');
    await expect(sidebar.dragLabel).toContainText('Nothing can move to another project.');
    await expect(sidebar.tree.locator('[data-drop]')).toHaveCount(0);
    await mouse.up();
    await sidebar.grab('G');
    await sidebar.point('b', 0.2);
    await expect(sidebar.row('b').locator('[data-drop=top]')).toBeVisible();
    await keyboard.press('Escape');
    await expect(sidebar.dragLabel).toBeHidden();
    await sidebar.point('G');
    await mouse.up();
  });

  await test.step('several rows, into a closed folder that opens under the pointer', async () => {
    await sidebar.row('G').click();
    await sidebar.shows('shop .b .a .d .G docs .x');
    for (const name of 'db') await sidebar.row(name).click({ modifiers: ['ControlOrMeta'] });
    await sidebar.grab('d');
    await sidebar.point('G');
    await expect(sidebar.dragLabel).toHaveText('2 sessionsInto G');
    await sidebar.point('c', 0.2);
    await mouse.up();
    await sidebar.shows('shop .a .G ..F ...b ...d ...c docs .x');
  });

  await test.step('a project', async () => {
    await sidebar.drag('docs', 'shop', 0.2);
    await sidebar.shows('docs .x shop .a .G ..F ...b ...d ...c');
    await crystal.button('Undo').click();
    await sidebar.shows('shop .a .G ..F ...b ...d ...c docs .x');
    await sidebar.drag('shop', 'x', 0.8);
    await sidebar.shows('docs .x shop .a .G ..F ...b ...d ...c');
  });

  await test.step('far down a long list, which scrolls at its edge', async () => {
    {
      using seed = new Seed(crystal.sandbox);
      for (let at = 1; at <= 120; at++) seed.session(shop, `s${at}`, { display_order: 2 ** 30 + at });
    }
    await crystal.page.reload();
    await sidebar.row('docs').click();
    await sidebar.grab('a');
    const box = await sidebar.tree.boundingBox();
    await mouse.move(130, (box?.y ?? 0) + (box?.height ?? 0) + 20, { steps: 3 });
    await expect(sidebar.row('s120')).toBeInViewport({ ratio: 1 });
    await expect(sidebar.row('a')).toHaveCount(0);
    await sidebar.point('s115', 0.8);
    await mouse.up();
    await expect.poll(() => sidebar.outline()).toContain('.s115 .a .s116');
  });

  await sidebar.row('s110').click({ modifiers: ['ControlOrMeta'] });
  await sidebar.row('s112').click({ modifiers: ['Shift'] });
  await mouse.wheel(0, -100);
  await expect(sidebar.row('s120')).not.toBeInViewport();
  // Until the scrolling ends, the list lets no pointer through.
  await sidebar.row('s110').hover();
  const place = await sidebar.row('s110').boundingBox();
  // A closed test browser gives the page no last moment in which to save, as a reload or a real window does.
  await crystal.page.reload();
  await expect(sidebar.row('s110')).toBeVisible();
  await crystal.host.quit();
  await crystal.open();

  await expect.poll(() => sidebar.row('s110').boundingBox()).toEqual(place);
  await expect(sidebar.tree.getByRole('treeitem', { selected: true })).toHaveText([/^s110/, /^s111/, /^s112/]);
  expect(await sidebar.outline()).toContain('.s115 .a .s116');
  await sidebar.tree.press('Home');
  await expect.poll(() => sidebar.outline()).toMatch(/^docs shop \.G \.\.F \.\.\.b \.\.\.d \.\.\.c \.s1 /);
});

test('organising and finding with the keyboard alone, accessibly', async ({ crystal }) => {
  await crystal.open();
  const { page } = crystal;
  const sidebar = new Sidebar(crystal);
  const shop = await sidebar.addProject('shop');
  {
    using seed = new Seed(crystal.sandbox);
    seed.session(shop, 'Tax');
    seed.session(shop, 'Café', { agent: 'codex' });
    seed.session(shop, 'Broken', { status: 'failed', error: 'It failed.' });
  }
  await page.reload();
  async function press(...keys: string[]): Promise<void> {
    for (const key of keys) await page.keyboard.press(key);
  }
  async function fromPalette(action: string): Promise<void> {
    await press('ControlOrMeta+k');
    await page.keyboard.type(action);
    await expect(page.getByRole('option').first()).toContainText(action);
    await press('Enter');
  }
  async function name(text: string): Promise<void> {
    await expect(sidebar.tree.getByRole('textbox')).toBeFocused();
    await page.keyboard.type(text);
    await press('Enter');
    await expect(sidebar.tree).toBeFocused();
  }
  const said = page.getByRole('region', { name: 'Notifications' });
  await sidebar.shows('shop .Tax .Café .Broken');

  await test.step('folders', async () => {
    await press('ControlOrMeta+b');
    await fromPalette('New folder');
    await expectAccessible(page, 'renaming in the tree');
    await name('Work');
    await sidebar.shows('shop .Work .Tax .Café .Broken');
    await press('b', 'Alt+Shift+ArrowUp', 'Alt+Shift+ArrowUp', 'Alt+Shift+ArrowRight');
    await sidebar.shows('shop .Work ..Broken .Tax .Café');
    await expect(said).toContainText('Moved “Broken” to Work, position 1 of 1.');

    await press('Shift+F10');
    await expect(page.getByRole('menu')).toBeFocused();
    await press('Tab');
    await expect(sidebar.tree).toBeFocused();
    await press('Shift+F10');
    await expect(page.getByRole('menu')).toBeFocused();
    await expectAccessible(page, "a row's menu");
    await page.keyboard.type('put');
    await press('Enter');
    await name('Bugs');
    await press('End', 'Shift+ArrowUp', 'ControlOrMeta+Shift+m');
    await expectAccessible(page, 'moving to a folder');
    await page.keyboard.type('work');
    await press('Enter');
    await sidebar.shows('shop .Work ..Bugs ...Broken ..Tax ..Café');
    await expect(sidebar.tree).toBeFocused();

    await press('Escape', 'Home', 'ArrowDown', 'Delete');
    await sidebar.shows('shop .Broken .Tax .Café');
    await press('ControlOrMeta+z');
    await sidebar.shows('shop .Work ..Bugs ...Broken ..Tax ..Café');
    await press('End', 'ArrowUp', 'F2');
    await name('VAT');
    await press('ArrowLeft', 'ArrowLeft');
    await sidebar.shows('shop .Work');
  });

  await test.step('neither a closed folder nor a filter hides a session that needs the user', async () => {
    await expect(sidebar.row('Work')).toContainText('1 needs you');
    await press('ControlOrMeta+Shift+l');
    await page.keyboard.type('CAFE work');
    await sidebar.shows('shop .Work ..Café');
    await press('ControlOrMeta+j');
    await sidebar.shows('shop .Work ..Bugs ...Broken ..Café');
    await expect(sidebar.row('Broken')).toHaveAttribute('aria-current', 'page');
    await expectAccessible(page, 'filtering');

    await press('ControlOrMeta+Shift+l', 'Backspace', 'Tab', 'Tab', 'Enter');
    await expect(page.getByRole('menuitemradio', { name: 'Codex' })).toBeVisible();
    await page.keyboard.type('cod');
    await press('Enter');
    await sidebar.shows('shop .Work ..Café');
    await fromPalette('Filter: Failed');
    await sidebar.shows('shop .Work ..Bugs ...Broken');
    await press('Escape');
    await sidebar.shows('shop .Work ..Bugs ...Broken ..VAT ..Café');
  });

  await test.step('a favourite, and an unread mark that stays until the session is opened again', async () => {
    await press('Alt+ArrowDown');
    await fromPalette('Add to favourites');
    await sidebar.shows('Favourites .VAT shop .Work ..Bugs ...Broken ..VAT ..Café');
    await fromPalette('Mark as unread');
    await expect(sidebar.row('VAT').getByRole('img', { name: 'Unread' })).toBeVisible();
    await press('Alt+ArrowDown');
    await expect(sidebar.row('Café')).toHaveAttribute('aria-current', 'page');
    expect(await crystal.control<Session>('show', 'VAT')).toMatchObject({ attention: 'unread', favourite: true });
    await press('Alt+ArrowUp');
    await expect(sidebar.row('VAT').getByRole('img', { name: 'Done' })).toBeVisible();
  });

  await test.step('a session that starts in a folder', async () => {
    await fromPalette('Go to the sidebar');
    await expect(sidebar.tree).toBeFocused();
    await page.keyboard.type('bu');
    await fromPalette('New session here');
    await expect(crystal.button('Folder: Bugs')).toBeVisible();
    await page.keyboard.type('Hello');
    await press('Enter');
    await sidebar.shows('Favourites .VAT shop .Work ..Bugs ...Broken ...Hello ..VAT ..Café');
  });
});

test('a browser, which is not told where a dropped directory is, looks for it @browser', async ({ crystal }) => {
  await crystal.openProject();
  const { path } = createRepository(crystal.sandbox, { name: 'billing' });
  await crystal.button('Add project').click();
  await dropFromDesktop(crystal.dialog, [path]);
  await expect(crystal.dialog.getByLabel('Repository folder')).toHaveValue(path);
  await expect(crystal.dialog).toContainText('Check that this is the “billing” you mean.');
  await crystal.button('Add project', crystal.dialog).click();
  await expect(crystal.row('billing')).toBeVisible();
});
