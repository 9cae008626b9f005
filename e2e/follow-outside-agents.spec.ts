import { expect } from '@playwright/test';
import type { Session } from '../shared/api/sessions.ts';
import { OutsideClaude, runOutside } from '../testing/outside.ts';
import { createRepository } from '../testing/repositories.ts';
import { expectAccessible } from './support/accessible.ts';
import { test } from './support/fixtures.ts';

test('past conversations are imported at the first run, and an outside agent is followed and adopted', async ({
  crystal,
}) => {
  const { sandbox } = crystal;
  const [shop, blog] = [createRepository(sandbox, { name: 'shop' }), createRepository(sandbox, { name: 'blog' })];
  await runOutside(sandbox, shop.path, 'claude', '-p', 'Explain the tax\n[[say It is a fifth.]]');
  await crystal.open(() => crystal.hideSlowAgents());
  const { page } = crystal;

  await expect(page.getByText('logs hold 1 conversation, in shop.')).toBeVisible();
  await crystal.button('Import…').click();
  await expect(crystal.dialog.getByRole('checkbox')).toBeChecked();
  await expectAccessible(page, 'choosing what to import');
  await crystal.button('Import 1 conversation').click();
  await crystal.button('Show them').click();
  await page.getByRole('main').getByText('Explain the tax').click();
  await crystal.button('Adopt').click();
  await crystal.turn(2, '[[say Still a fifth.]]');
  expect(crystal.lastRequest).toContain('It is a fifth.');

  const claude = new OutsideClaude(sandbox, blog.path);
  claude.write(claude.line('user', 'Write a post'));
  claude.tell('UserPromptSubmit');
  claude.tell('PermissionRequest');
  await crystal.button('Add blog').click();
  await crystal.row('Write a post').click();
  await expect(page.getByText('Claude waits for your answer in its own terminal.')).toBeVisible();
  await expect(crystal.prompt).toBeHidden();
  await expectAccessible(page, 'an outside session');
  claude.write(claude.line('assistant', 'Written.', 'end_turn'));
  claude.tell('SessionEnd');
  await expect(crystal.reply('Written.')).toBeVisible();
  await page.reload();
  await expect(crystal.row('Write a post')).toContainText('ended');

  new OutsideClaude(sandbox, blog.path).turn('Fix a typo', 'Fixed.');
  expect(await crystal.control('import')).toMatchObject({ imported: 1 });
  expect(await crystal.control<Session>('adopt', 'Write a post')).toMatchObject({ lifecycle: 'active' });
  await expect(crystal.prompt).toBeVisible();
});
