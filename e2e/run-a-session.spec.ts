import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { createRepository } from '../testing/repositories.ts';
import { call, neverAsk, test } from './support/fixtures.ts';

test('add a repository, prompt, approve a command, read the diff, follow up, quit, reopen and carry on', async ({
  crystal,
}) => {
  const repository = createRepository(crystal.sandbox, {
    name: 'my shop é',
    files: { 'total.ts': 'export const tax = 1;\n' },
  });
  await crystal.open();
  await expect(crystal.page.getByRole('heading', { name: 'Welcome to Crystal' })).toBeVisible();
  await expect(crystal.page.getByLabel('Ready', { exact: true })).toHaveCount(5);
  await crystal.button('Add a project').click();
  await crystal.page.getByLabel('Repository folder').fill(repository.path);
  await crystal.page.keyboard.press('Enter');
  await expect(crystal.prompt).toBeFocused();

  // The reply is spelt with an escape, so that the two lines it makes are in no prompt and no commit subject.
  await crystal.send(`Round the tax\n[[run echo 'export const tax = 2;' > total.ts]] [[say Rounded\\nonce]]`);
  const card = crystal.page.getByRole('region', { name: 'Claude wants to run a command' });
  await expect(card).toContainText('> total.ts');
  await expect(crystal.button('Overview 1 needs you')).toBeVisible();
  const { worktreePath } = await crystal.onlySession();
  expect(readFileSync(join(worktreePath, 'total.ts'), 'utf8')).toContain('tax = 1');
  await crystal.button('Allow', card).click();
  await expect(crystal.footer(1)).toContainText('1 file');
  await expect(crystal.page.getByText('round-the-tax → main · 1 ahead')).toBeVisible();
  await expect(crystal.changes.getByRole('deletion')).toHaveText('export const tax = 1;');
  await expect(crystal.changes.getByRole('insertion')).toHaveText('export const tax = 2;');
  await expect(crystal.changes.getByText('export', { exact: true }).first()).toHaveAttribute('style', /keyword/);
  expect(repository.git('status', '--short')).toBe('');

  await crystal.send('Add a note\n[[write NOTES.md Tax is rounded once.]]');
  await expect(crystal.button('Allow')).toBeInViewport();
  await crystal.page.keyboard.press('ControlOrMeta+Enter');
  await expect(crystal.footer(2)).toBeVisible();
  await expect(crystal.changes.getByRole('option')).toHaveText([/NOTES.md/, /total.ts/]);
  await crystal.button('Changes in turn 1').click();
  await expect(crystal.changes.getByRole('option')).toHaveText([/total.ts/]);

  await crystal.host.quit();
  await crystal.open();
  await expect(crystal.reply('Rounded once')).toBeVisible();
  await crystal.turn(3, 'Carry on\n[[say Still here]]');
  await expect(crystal.reply('Still here')).toBeVisible();
  expect(crystal.lastRequest).toContain('Carry on');
  expect(crystal.lastRequest).toContain(JSON.stringify('Rounded\nonce').slice(1, -1));
});

test('deny a command, with a reason that reaches the model', async ({ crystal }) => {
  await crystal.openProject();
  await crystal.send('Clean up\n[[run rm README.md]]');
  await expect(crystal.button('Allow')).toBeVisible();
  // With text in the composer, these keys send it and approve nothing.
  await crystal.prompt.fill('And tidy up');
  await crystal.prompt.press('ControlOrMeta+Enter');
  await crystal.button('Withdraw').click();
  await crystal.button('Deny…').click();
  await crystal.page.keyboard.type('Keep the readme');
  await crystal.page.keyboard.press('Enter');
  await expect(crystal.footer(1)).toBeVisible();
  await expect(crystal.button(/^Run rm README.md denied: Keep the readme/)).toBeVisible();
  await expect(crystal.prompt).toBeFocused();
  expect(crystal.lastRequest).toContain('Keep the readme');
  expect(existsSync(join((await crystal.onlySession()).worktreePath, 'README.md'))).toBe(true);
});

test('read thinking, lookups, to-dos, a subagent, long output and the raw messages', async ({ crystal }) => {
  await crystal.openProject({ 'a.txt': 'alpha\n', 'b.txt': 'beta\n' }, neverAsk);
  const script = [
    '[[think Where to begin]]',
    call('Read', { file_path: 'a.txt' }),
    call('Read', { file_path: 'b.txt' }),
    call('TaskCreate', { subject: 'Count the lines', description: 'All of them' }),
    call('TaskUpdate', { taskId: '1', status: 'completed' }),
    '[[run seq 1 3000]]',
    call('Agent', {
      description: 'Look around',
      subagent_type: 'general-purpose',
      run_in_background: false,
      prompt: '[[run echo inner]]',
    }),
  ];
  await crystal.turn(1, `Look\n${script.join(' ')}`);
  await expect(crystal.transcript.getByRole('listitem')).toHaveText('Count the lines');
  await expect(crystal.button('To-do list · 1 of 1 done')).toBeVisible();
  await expect(crystal.page.getByText(/\d+% of context/)).toBeVisible();

  await crystal.button('Thought').click();
  await expect(crystal.reply('Where to begin')).toBeVisible();
  await crystal.button('Read 2 files').click();
  await crystal.button(/^Read b.txt/).click();
  await expect(crystal.transcript.getByText(/1\s+beta/)).toBeVisible();
  await expect(crystal.button(/^Ran echo inner/)).toBeHidden();
  await crystal.button(/^Subagent Look around/).click();
  await expect(crystal.button(/^Ran echo inner/)).toBeVisible();
  await crystal.button(/^Ran seq/).click();
  await expect(crystal.transcript).not.toContainText('2999');
  await crystal.button('Show all').click();
  await expect(crystal.transcript).toContainText('2999');

  await crystal.menu('Show raw output');
  const raw = crystal.page.getByRole('region', { name: 'Raw output' });
  await raw.getByRole('button', { name: '"type":"assistant"' }).last().click();
  await expect(raw).toContainText('"text": "Done."');
});

test('choose a model, rename, change the commit prefix, compact and clear the context', async ({ crystal }) => {
  const repository = await crystal.openProject(undefined, neverAsk);
  await crystal.button('Model: Default model').click();
  await crystal.page.getByRole('menuitemradio', { name: /^Haiku/ }).click();
  await crystal.turn(1, 'First\n[[say Remember the walrus]]');
  expect(JSON.parse(crystal.lastRequest).model).toContain('haiku');

  await crystal.menu('Rename…');
  await crystal.dialog.getByLabel('Name').fill('Walrus work');
  await crystal.page.keyboard.press('Enter');
  await expect(crystal.row('Walrus work')).toBeVisible();
  await crystal.menu('Commit settings…');
  await crystal.page.getByLabel('Checkpoint prefix').fill('wip: ');
  await crystal.page.keyboard.press('Escape');
  await expect(crystal.button('Session menu')).toBeFocused();

  await crystal.menu('Compact context');
  await expect(crystal.footer(2)).toBeVisible();
  await crystal.turn(3, 'Write it\n[[write a.txt a]]');
  expect(crystal.lastRequest).toContain('A scripted summary');
  expect(repository.git('log', '-1', '--format=%s', 'first')).toBe('wip: Write it');

  await crystal.menu('Clear context');
  await crystal.turn(4, 'Afresh');
  expect(crystal.lastRequest).not.toContain('A scripted summary');
  await crystal.page.keyboard.press('ControlOrMeta+Shift+O');
  await expect(crystal.page.getByRole('heading', { name: 'New session' })).toBeVisible();
  await expect(crystal.button(/^Model: Haiku/)).toBeVisible();
});
