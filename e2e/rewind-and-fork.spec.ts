import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import type { Session } from '../shared/api/sessions.ts';
import { expectAccessible } from './support/accessible.ts';
import { neverAsk, test, waitFor } from './support/fixtures.ts';

test('a session is rewound, put back and forked, from the window and the command line', async ({ crystal }) => {
  await crystal.openProject(undefined, neverAsk);
  const { page } = crystal;
  await crystal.turn(1, 'Tax\n[[write tax.txt one]] [[say Kept.]]');
  const second = 'Second\n[[run echo two > tax.txt]] [[say Dropped.]]';
  await crystal.turn(2, second);
  const session = await crystal.onlySession();
  const tax = ({ worktreePath }: Session) => readFileSync(join(worktreePath, 'tax.txt'), 'utf8').trim();

  await crystal.send(waitFor(join(crystal.sandbox.root, 'never')));
  await expect(crystal.button('Rewind to turn 2')).toBeVisible();
  await crystal.button('Rewind to turn 1').click();
  await expectAccessible(page, 'asking before a rewind');
  await crystal.button('Stop and rewind').click();
  await expect(crystal.prompt).toHaveValue(second);
  await expect(crystal.reply('Dropped.')).toBeHidden();
  await expect(crystal.changes.getByRole('insertion')).toHaveText('one');
  expect(tax(session)).toBe('one');

  await crystal.button('Undo', crystal.transcript).click();
  await expect(crystal.reply('Dropped.')).toBeVisible();
  await expect(crystal.changes.getByRole('insertion')).toHaveText('two');

  await crystal.button('Fork from turn 1').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Tax (fork)');
  await expect(crystal.reply('Kept.')).toBeVisible();
  await crystal.turn(2, 'Onward');
  expect(crystal.lastRequest).not.toContain('Dropped.');

  const fork = await crystal.control<Session>('fork', session.id, '--at', '2');
  expect([fork.name, tax(fork)]).toEqual(['Tax (fork) 2', 'two']);
  await crystal.row('Tax (fork) 2').click();
  await expect(crystal.reply('Dropped.')).toBeVisible();
  await crystal.control('rewind', fork.id, '--to', '1');
  await expect(crystal.reply('Dropped.')).toBeHidden();
  expect([tax(fork), tax(session)]).toEqual(['one', 'two']);
  expect(await crystal.control('turns', fork.id)).toMatchObject([{ number: 1, files: ['tax.txt'] }]);
  expect(tax(await crystal.control('rewind', fork.id, '--undo'))).toBe('two');
});
