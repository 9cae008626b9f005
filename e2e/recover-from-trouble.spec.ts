import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from '@playwright/test';
import { neverAsk, test } from './support/fixtures.ts';

test('a folder that is no repository is offered git init', async ({ crystal }) => {
  const folder = join(crystal.sandbox.root, 'plain');
  await crystal.open();
  await crystal.button('Add a project').click();
  await crystal.page.getByLabel('Repository folder').fill(folder);
  await crystal.page.keyboard.press('Enter');
  await expect(crystal.dialog.getByRole('alert')).toContainText(folder);

  mkdirSync(folder);
  writeFileSync(join(folder, 'a.txt'), 'a');
  await crystal.page.keyboard.press('Enter');
  await crystal.button('Run git init and commit').click();
  await expect(crystal.row('plain')).toBeVisible();
  expect(existsSync(join(folder, '.git'))).toBe(true);
});

test('a missing agent is named, and the prompt runs once its path is set', async ({ crystal }) => {
  const { env } = crystal.sandbox;
  const [agents = '', ...rest] = (env.PATH ?? '').split(delimiter);
  env.PATH = rest.join(delimiter);
  await crystal.open();
  await expect(crystal.page.getByRole('listitem').filter({ hasText: 'Claude' })).toContainText(/install/i);
  await crystal.openProject();
  await crystal.send('Hello\n[[say Found at last]]');

  await crystal.button('Open settings', crystal.transcript).click();
  const claude = crystal.dialog.getByRole('listitem', { name: 'Claude' });
  await crystal.button('Claude Not installed', claude).click();
  await crystal.page.getByLabel('Path to Claude').fill(join(agents, 'claude'));
  await crystal.page.keyboard.press('Enter');
  await expect(claude).toContainText(/Logged in\d+\.\d+/);
  await crystal.button('Done').click();
  await crystal.button('Try again').click();
  await expect(crystal.reply('Found at last')).toBeVisible();
});

test('a logged-out agent says how to log in', async ({ crystal }) => {
  delete crystal.sandbox.env.CLAUDE_CODE_OAUTH_TOKEN;
  await crystal.openProject();
  await crystal.hideSlowAgents();
  await crystal.send('Hello\n[[say Let in]]');
  await expect(crystal.transcript).toContainText(/log(ged)? ?in/i);
  await crystal.button('Open settings', crystal.transcript).click();
  await crystal.page.getByLabel('Anthropic API key', { exact: true }).fill('made-up-key');
  await crystal.page.keyboard.press('Enter');
  await expect(crystal.button('Remove the Anthropic API key')).toBeVisible();
  await crystal.button('Done').click();
  await crystal.button('Try again').click();
  await expect(crystal.reply('Let in')).toBeVisible();
});

test('a model error, a crash, a failing hook and a deleted worktree each say so, and work goes on', async ({
  crystal,
}) => {
  const repository = await crystal.openProject(undefined, neverAsk);
  await crystal.turn(1, 'Begin\n[[fail 400]]');
  await expect(crystal.footer(1)).toContainText('Failed');
  await expect(crystal.transcript).toContainText('Scripted failure');
  await expect(crystal.button('Try again')).toBeVisible();
  await expect(crystal.row('Failed Begin')).toBeVisible();

  // The shell's parent is the agent that this session started.
  await crystal.turn(2, 'Crash\n[[run kill -9 $PPID]]');
  await expect(crystal.footer(2)).toContainText('Failed');
  await expect(crystal.transcript).toContainText('SIGKILL');
  await expect(crystal.button('Try again')).toHaveCount(1);

  const hook = join(repository.path, '.git', 'hooks', 'pre-commit');
  writeFileSync(hook, '#!/bin/sh\necho "lint found 3 problems" >&2\nexit 1\n', { mode: 0o755 });
  await crystal.turn(3, 'Write\n[[write kept.txt kept]]');
  await crystal.transcript.getByText('Details').last().click();
  await expect(crystal.transcript.getByText('lint found 3 problems').last()).toBeVisible();
  await expect(crystal.changes.getByRole('insertion')).toHaveText('kept');

  const { worktreePath } = await crystal.onlySession();
  rmSync(worktreePath, { recursive: true });
  rmSync(hook);
  await crystal.turn(4, 'Again\n[[say Back again]]');
  await expect(crystal.transcript).toContainText(/worktree.*(deleted|gone|missing)/i);
  await expect(crystal.reply('Back again')).toBeVisible();
  expect(existsSync(join(worktreePath, 'README.md'))).toBe(true);
});

test('a slow build script can be cancelled, and a failing one keeps the prompt until it is fixed', async ({
  crystal,
}) => {
  await crystal.openProject(undefined, { buildScript: 'echo installing; sleep 600' });
  await crystal.send('Hello\n[[say Built and ready]]');
  await expect(crystal.reply('installing')).toBeVisible();
  await crystal.button('Cancel').click();
  await expect(crystal.queue).toContainText('paused');

  await crystal.control('project', 'set', 'shop', 'buildScript', 'echo no such package; exit 3');
  await crystal.menu('Run build script');
  await expect(crystal.transcript).toContainText('no such package');
  await expect(crystal.row('Failed Hello')).toBeVisible();
  await expect(crystal.queue).toContainText('Hello');

  await crystal.button('Project settings', crystal.transcript).last().click();
  await crystal.page.getByLabel('Build script').fill('true');
  await crystal.button('Done').click();
  await crystal.button('Run build script').last().click();
  await expect(crystal.reply('Built and ready')).toBeVisible();
});
