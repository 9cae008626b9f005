import { expect } from '@playwright/test';
import { smallAcpAgent } from '../testing/programs.ts';
import { expectAccessible } from './support/accessible.ts';
import type { Crystal } from './support/crystal.ts';
import { neverAsk, test } from './support/fixtures.ts';

async function openSettings(crystal: Crystal, page: string): Promise<void> {
  await crystal.button('Settings').click();
  await crystal.page.getByRole('tab', { name: page, exact: true }).click();
}

test('Codex is steered, an approval is kept, and at its limit an added agent takes over', async ({ crystal }) => {
  await crystal.openProject();
  await crystal.hideSlowAgents();
  const { page, dialog } = crystal;
  await openSettings(crystal, 'Agents');
  await expect(dialog.getByRole('listitem', { name: 'Codex' })).toContainText(/Logged in\d+\.\d+/);
  await crystal.button('Add', dialog).click();
  await page.getByRole('menuitem', { name: 'Another agent' }).click();
  await dialog.getByLabel('Name').fill('Small');
  await dialog.getByLabel('Command').fill(smallAcpAgent);
  await dialog.getByLabel('Environment').fill('GREETING=Taken over\nA_TOKEN=made-up');
  await crystal.button('Add', dialog).click();
  await crystal.button('small Logged in', dialog).click();
  await expect(dialog.getByLabel('Environment')).toHaveValue('GREETING=Taken over\nA_TOKEN=(set)');
  await expectAccessible(page, 'agents');
  await page.getByRole('tab', { name: 'Outside agents' }).click();
  await dialog.getByLabel('Follow agents that I start myself').click();
  await expect(dialog.getByRole('listitem', { name: 'Codex' })).toContainText('Hook installed');
  await expectAccessible(page, 'hooks');
  await crystal.button('Done').click();

  await crystal.pick('Agent', 'Codex');
  await crystal.send('Check it\n[[run git status]] [[run git status --short]] [[say All clean.]]');
  await expect(page.getByRole('region', { name: 'Codex wants to run a command' })).toContainText('git status');
  await crystal.prompt.fill('Be brief');
  await crystal.button('Steer').click();
  await expect(crystal.reply('Be brief')).toBeVisible();
  await crystal.button('Always allow').click();
  await page.getByRole('menuitem', { name: 'git status With any arguments, in this project' }).click();
  await expect(crystal.footer(1)).toBeVisible();
  expect(crystal.lastRequest).toContain('Be brief');

  await openSettings(crystal, 'Permissions');
  await expect(dialog.getByRole('form', { name: 'git status …' }).getByLabel('Any arguments')).toBeChecked();
  await expectAccessible(page, 'permissions');
  await crystal.button('Remove git status …').click();
  await expect.poll(() => crystal.control('rules')).toEqual([]);
  await crystal.button('Done').click();

  await crystal.send('Go on\n[[limit 3600]]');
  await expect(crystal.transcript).toContainText('Codex is unavailable. This session goes on by itself');
  await expect(crystal.footer(2)).toContainText('Usage limit');
  await expect(page.getByRole('contentinfo')).toContainText('Codex');
  await crystal.button('Hand to').click();
  await page.getByRole('menuitem', { name: 'small' }).click();
  await expect(crystal.transcript).toContainText(/Taken over: You are taking this conversation over.*All clean\./s);
});

test('one prompt goes to two agents, their attempts are compared, and one is kept', async ({ crystal }) => {
  await crystal.openProject(undefined, { ...neverAsk, checkCommand: 'test -f a.txt' });
  const { page } = crystal;
  await crystal.button('Add an attempt').click();
  await crystal.button(/^Agent: /, page.getByRole('group', { name: 'Attempt 2' })).click();
  await page.getByRole('menuitemradio', { name: 'Codex' }).click();
  await crystal.prompt.fill('Add a file\n[[write a.txt a]]');
  await crystal.button('Start 2 attempts').click();

  const attempts = page.getByRole('table').getByRole('rowgroup').filter({ hasText: '1 file' });
  await expect(attempts).toHaveText([/^Claude/, /^Codex/]);
  await expect(attempts.last()).toContainText('Passed');
  await expectAccessible(page, 'attempts');
  await crystal.button(/^Keep /, attempts.last()).click();
  await expect.poll(() => crystal.control('list')).toMatchObject([{ agent: 'codex' }]);
});
