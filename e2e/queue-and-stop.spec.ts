import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { neverAsk, test, waitFor } from './support/fixtures.ts';

test('queue prompts during a turn, edit one, withdraw one, stop, and resume', async ({ crystal }) => {
  await crystal.openProject();
  await crystal.send('Talk\n[[stream 5000 50]]');
  await expect(crystal.transcript).toContainText('word3 ');
  await crystal.send('Second');
  await crystal.send('Third');
  const queued = crystal.queue.getByRole('listitem');
  await expect(queued).toHaveText([/^Second/, /^Third/]);

  await crystal.button('Edit', queued.first()).click();
  await crystal.queue.getByRole('textbox').fill('Second, edited [[say Brief]]');
  await crystal.page.keyboard.press('Enter');
  await crystal.button('Withdraw', queued.last()).click();
  await expect(queued).toHaveText([/^Second, edited/]);

  await crystal.button('Stop').click();
  await expect(crystal.footer(1)).toContainText('Stopped');
  await expect(crystal.transcript.getByText('word0 word1')).toHaveCount(1);
  await expect(crystal.queue).toContainText('paused');
  await crystal.button('Resume').click();
  await expect(crystal.footer(2)).toBeVisible();
  await expect(crystal.queue).toBeHidden();
  expect(crystal.lastRequest).toContain('Second, edited');
  expect(crystal.lastRequest).not.toContain('"Third');
});

test('an edit that comes too late is not lost', async ({ crystal }) => {
  const gate = join(crystal.sandbox.root, 'gate');
  await crystal.openProject(undefined, neverAsk);
  await crystal.send(`Wait\n${waitFor(gate)}`);
  await expect(crystal.button(/^Run node/)).toBeVisible();
  await crystal.send('Next');
  await crystal.button('Edit', crystal.queue).click();
  await crystal.queue.getByRole('textbox').fill('Next, with more care');
  writeFileSync(gate, '');
  await crystal.button('Send as a follow-up').click();
  await expect(crystal.footer(3)).toBeVisible();
  expect(crystal.lastRequest).toContain('Next, with more care');
});

test('a session that finishes out of view is unread until it is opened, by keyboard', async ({ crystal }) => {
  const gate = join(crystal.sandbox.root, 'gate');
  await crystal.openProject(undefined, neverAsk);
  const { page } = crystal;
  await crystal.send(`Slow work\n${waitFor(gate)}`);
  await expect(crystal.row('Running Slow work')).toBeVisible();
  await expect(page.getByRole('contentinfo')).toContainText('1 running');
  await crystal.button('New session').click();
  writeFileSync(gate, '');
  await expect(crystal.row('Unread Slow work').getByText('Slow work')).toHaveCSS('font-weight', '600');

  await page.getByRole('tree').focus();
  for (const key of ['Home', 'ArrowLeft']) await page.keyboard.press(key);
  await expect(crystal.row('Slow work')).toBeHidden();
  for (const key of ['ArrowRight', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await expect(crystal.row('Done Slow work')).toHaveAttribute('aria-selected', 'true');
  await expect(crystal.prompt).toBeFocused();
});
