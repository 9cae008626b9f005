import { expect } from '@playwright/test';
import { expectAccessible } from './support/accessible.ts';
import { call, neverAsk, test } from './support/fixtures.ts';

test('the main screens meet WCAG AA in both themes', async ({ crystal }) => {
  await crystal.open();
  const { page } = crystal;
  await expect(page.getByLabel('Ready', { exact: true })).toHaveCount(5);
  await expectAccessible(page, 'first run');
  await crystal.button('Add a project').click();
  await expectAccessible(page, 'adding a project');
  await page.keyboard.press('Escape');
  await expect(crystal.button('Add a project')).toBeFocused();

  await crystal.openProject({ 'total.ts': '// In cents.\nexport const tax = round(1, "up");\n' }, neverAsk);
  await expectAccessible(page, 'new session');
  for (const settings of ['Settings', 'Project settings']) {
    await crystal.button(settings).click();
    await expectAccessible(page, settings);
    await page.keyboard.press('Escape');
  }

  const edit = call('Edit', { file_path: 'total.ts', old_string: '1, "up"', new_string: '2, "down"' });
  const reply =
    '[[say See [the docs](https://example.com) and `tax`.\\n\\n- [x] one\\n\\n```ts\\nconst a = "b"; // c\\n```]]';
  await crystal.turn(1, `Fix the tax\n${call('Read', { file_path: 'total.ts' })} ${edit} ${reply}`);
  await crystal.turn(2, 'Fail\n[[fail 400]]');
  await crystal.pick('Permissions', 'Ask first');
  await crystal.send('Run it\n[[run touch x]]');
  await expect(crystal.button('Allow')).toBeVisible();
  await crystal.send('Then this');
  await crystal.button(/^Edited/).click();
  await expect(crystal.changes.getByText('export', { exact: true }).first()).toHaveAttribute('style', /keyword/);
  await expectAccessible(page, 'session');
});

test('everything fits at 900 px, and at 200% zoom', async ({ crystal }) => {
  await crystal.openProject();
  const { page } = crystal;
  await crystal.send(`${'A long name '.repeat(12)}\n[[write ${'long-'.repeat(30)}.txt ${'wide'.repeat(80)}]]`);
  const wholly = { ratio: 0.99 };

  for (const size of [
    { width: 900, height: 600 },
    { width: 450, height: 450 },
  ]) {
    await page.setViewportSize(size);
    for (const name of ['Allow', 'Stop', 'Session menu', 'Changes'])
      await expect(crystal.button(name)).toBeInViewport(wholly);
    expect(await crystal.transcript.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
  }
  await crystal.button('Allow').click();
  await crystal.button('Changes in turn 1').click();
  await expect(crystal.changes.getByRole('insertion')).toBeInViewport();
  await crystal.button('Hide changes').click();
  await crystal.button('Sidebar').click();
  await crystal.button('New session').click();
  await expect(crystal.prompt).toBeFocused();
});
