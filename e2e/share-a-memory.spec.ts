import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import type { Note } from '../shared/api/memory.ts';
import { crystalctlIn } from '../testing/crystalctl.ts';
import { expectAccessible } from './support/accessible.ts';
import { neverAsk, test } from './support/fixtures.ts';

const NOTES = [
  { title: 'Money is whole cents', narrative: 'Never floats. <img src=x onerror=alert(1)>', type: 'decision' },
  { title: 'Webhooks arrive twice', narrative: 'Make handlers idempotent.', type: 'gotcha' },
].map((note) => JSON.stringify({ project: 'shop', ...note }));

test('notes are imported, given to a session, saved from it, and looked after on the Memory page', async ({
  crystal,
}) => {
  await crystal.openProject(undefined, neverAsk);
  const { page, sandbox } = crystal;
  const { json, error } = crystalctlIn(sandbox);
  const notes = page.getByRole('list', { name: 'Notes' }).getByRole('listitem');
  const search = page.getByRole('textbox', { name: 'Search the notes' });

  await test.step('an import is all or nothing', async () => {
    const file = join(sandbox.root, 'notes.jsonl');
    writeFileSync(file, `${NOTES[0]}\n\n{"project": "shop"`);
    expect((await error(['memory', 'import', file])).message).toContain('line 3');
    writeFileSync(file, `\ufeff${NOTES.join('\r\n\r\n')}\r\n`);
    expect(await json(['memory', 'import', file])).toMatchObject({ imported: 2 });
    const input = 'Why do webhooks repeat?\r\n\r\nfloats\r\n';
    expect(await json(['memory', 'search', '-', '--project', 'shop'], { input })).toMatchObject([
      [{ title: 'Webhooks arrive twice' }],
      [],
      [{ title: 'Money is whole cents' }],
    ]);
  });

  await test.step('the Memory tab shows exactly what the model got, and a reply is saved with a click', async () => {
    await crystal.turn(1, 'Fix the webhooks\n[[say Tax is rounded once.]]');
    await crystal.changes.getByRole('tab', { name: 'Memory' }).click();
    const block = await crystal.changes.locator('pre').textContent();
    expect(block).toMatch(/Related to the prompt:\n.*Webhooks arrive twice/);
    expect(crystal.lastRequest).toContain(JSON.stringify(block).slice(1, -1));
    await crystal.button('Save to memory').last().click();
    await crystal.button("Open the project's memory").click();
    await expect(notes).toHaveText([/Tax is rounded once.*turn 1/s, /Webhooks/, /<img src=x/]);
    await expectAccessible(page, 'memory');
  });

  await test.step('search, pin, edit, delete and undo', async () => {
    await search.fill('How do we store money?');
    await expect(notes).toHaveText([/whole cents/]);
    await crystal.button('Pin').click();
    await crystal.button('Edit').click();
    await crystal.dialog.getByLabel('Text').fill('Integers only. <private>Ask Ana.</private>');
    await crystal.button('Save').click();
    await search.fill('');
    await expect(notes).toHaveText([/Integers only\.\s*#1/, /Tax/, /Webhooks/]);
    await crystal.button('Delete').first().click();
    await expect(notes).toHaveCount(2);
    await crystal.button('Undo', page.getByRole('dialog', { name: /^Deleted/ })).click();
    await expect(crystal.button('Pin', notes.first())).toHaveAttribute('aria-pressed', 'true');
  });

  await test.step('an export is read back', async () => {
    const [download] = await Promise.all([page.waitForEvent('download'), crystal.button('Export').click()]);
    const input = readFileSync(await download.path());
    expect(await json(['memory', 'import', '-'], { input })).toEqual({ imported: 0, skipped: 3 });
    await json(['memory', 'import', '-', '--project', 'copy'], { input });
    const [pinned] = await crystal.control<Note[]>('memory', 'list', '--project', 'copy');
    expect(pinned).toMatchObject({ narrative: 'Integers only.', type: 'decision', pinned: true });
  });

  await test.step('summaries, and turning it off', async () => {
    await page.getByRole('tab', { name: 'Session summaries' }).click();
    await expect(page.getByRole('tabpanel')).toContainText('Tax is rounded once.');
    await page.getByRole('tab', { name: 'What sessions are told' }).click();
    await page.getByRole('checkbox', { name: /^Give new sessions/ }).click();
    await expect(page.getByText('Not given to new sessions')).toBeVisible();
    expect(await json(['memory', 'context', '--project', 'shop'])).toEqual({ text: '' });
  });
});
