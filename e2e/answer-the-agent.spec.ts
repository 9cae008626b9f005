import { expect } from '@playwright/test';
import { call, test } from './support/fixtures.ts';

const question = (text: string, multiSelect: boolean, ...labels: string[]) => ({
  question: text,
  header: 'Choice',
  multiSelect,
  options: labels.map((label) => ({ label, description: `Use ${label}` })),
});

test('answer questions by choosing one, choosing several, and in your own words', async ({ crystal }) => {
  await crystal.openProject();
  const questions = [
    question('Which store?', false, 'SQLite', 'Postgres'),
    question('Which checks?', true, 'Lint', 'Types', 'Tests'),
    question('Which name?', false, 'Cart', 'Basket'),
  ];
  await crystal.send(`Ask me\n${call('AskUserQuestion', { questions })}`);
  const card = crystal.page.getByRole('region', { name: 'Claude has questions' });
  await expect(crystal.row('Has a question')).toBeVisible();
  await crystal.page.reload();

  await card.getByLabel('Postgres').check();
  await card.getByLabel('Lint').check();
  await card.getByLabel('Tests').check();
  await expect(crystal.button('Answer')).toBeDisabled();
  await card.getByLabel('Cart').check();
  await card.getByRole('group', { name: 'Which name?' }).getByRole('textbox').fill('Trolley');
  await crystal.button('Answer').click();
  await expect(crystal.footer(1)).toBeVisible();
  await expect(crystal.button('You answered Postgres · Lint, Tests · Trolley')).toBeVisible();
  expect(crystal.lastRequest).toMatch(/Which store\?\W+Postgres.*Which checks\?\W+Lint, Tests.*Which name\?\W+Trolley/);
});

test('ask for a plan, send it back, then approve the next', async ({ crystal }) => {
  await crystal.openProject();
  await crystal.button('Plan first').click();
  await crystal.send('Plan it\n[[plan # First plan]] [[call ExitPlanMode {}]] [[say Under way]]');
  const card = crystal.page.getByRole('region', { name: 'Claude has a plan' });
  await expect(card.getByRole('heading', { name: 'First plan' })).toBeVisible();
  await crystal.button('Send back…').click();
  await crystal.page.keyboard.type('Add a rollback step');
  await crystal.button('Send back').click();

  await crystal.button('Approve plan').click();
  await expect(crystal.reply('Under way')).toBeVisible();
  await expect(crystal.button('You sent the plan back Add a rollback step')).toBeVisible();
  await expect(crystal.button('You approved the plan')).toBeVisible();
  await expect(crystal.button('Plan first')).toHaveAttribute('aria-pressed', 'false');
  expect(crystal.lastRequest).toContain('Add a rollback step');
});
