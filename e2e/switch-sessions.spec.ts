import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import type { Session } from '../shared/api/sessions.ts';
import { neverAsk, test } from './support/fixtures.ts';

test('a session opens where it was left, with what happened to it meanwhile', async ({ crystal }) => {
  await crystal.openProject(undefined, neverAsk);
  const { page } = crystal;
  const lines = Array.from({ length: 40 }, (_, line) => `[[think t]] [[say Line ${line}]]`).join(' ');
  await crystal.turn(1, `Tax\n${lines}`);
  const { id } = await crystal.onlySession();
  async function whileAway(...command: string[]): Promise<void> {
    await crystal.button('New session').click();
    await expect(crystal.transcript).toBeHidden();
    await crystal.control(...command);
  }
  async function comeBack(): Promise<void> {
    await crystal.row('Tax').click();
    await expect(crystal.transcript).toHaveAttribute('aria-busy', 'false');
  }

  await crystal.transcript.hover();
  await page.mouse.wheel(0, -1000);
  await expect(crystal.footer(1)).not.toBeInViewport();
  await expect(crystal.reply('Line 15')).toBeInViewport();
  await crystal.reply('Line 15').click();
  const place = await crystal.reply('Line 15').boundingBox();
  await whileAway('send', id, '--wait', '[[say Dropped.]]');
  expect(await crystal.control<Session>('show', id)).toMatchObject({ attention: 'unread' });
  await comeBack();
  expect(await crystal.reply('Line 15').boundingBox()).toEqual(place);
  await crystal.button('Latest').click();
  await expect(crystal.reply('Dropped.')).toBeInViewport();

  await whileAway('rewind', id, '--to', '1');
  await comeBack();
  await expect(crystal.footer(1)).toBeInViewport();
  await expect(crystal.reply('Dropped.')).toBeHidden();

  await whileAway('rewind', id, '--undo');
  await comeBack();
  await expect(crystal.reply('Dropped.')).toBeInViewport();

  await whileAway('delete', id, '--yes');
  await page.goBack();
  await expect(page.getByText('This session cannot be opened')).toBeVisible();
});

test('each session comes back with its own changes, which are then brought up to date', async ({ crystal }) => {
  await crystal.openProject(undefined, neverAsk);
  const { page } = crystal;
  const diffs = page.getByRole('group', { name: 'Diffs' });
  const file = (name: string) => diffs.getByRole('article', { name });
  await crystal.turn(1, 'Tax\n[[write tax.txt rounded twice]]');
  const { worktreePath } = await crystal.onlySession();
  await expect(file('tax.txt')).toContainText('rounded twice');
  await crystal.button('New session').click();
  await crystal.turn(1, 'Refund\n[[write refund.txt paid back]]');
  await expect(file('refund.txt')).toContainText('paid back');
  await expect(file('tax.txt')).toBeHidden();

  writeFileSync(join(worktreePath, 'tax.txt'), 'rounded once');
  await crystal.row('Tax').click();
  await expect(file('tax.txt')).toContainText('rounded once');
  await expect(file('refund.txt')).toBeHidden();
  await crystal.row('Refund').click();
  await expect(file('refund.txt')).toContainText('paid back');
});
