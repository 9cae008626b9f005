/** Remakes the README's picture from the built app, playing the demo's story: `node e2e/screenshot.ts`. */
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { sampleFiles } from '../scripts/demo/sample.ts';
import { chapters } from '../scripts/demo/story.ts';
import { type Director, nextSteps } from '../testing/model/conversation.ts';
import { followScript } from '../testing/model/script.ts';
import { createRepository } from '../testing/repositories.ts';
import { createSandbox } from '../testing/sandbox.ts';
import { Crystal } from './support/crystal.ts';
import { launchChromium, serverHost } from './support/hosts.ts';

/** The demo's chapters, without their asides to the demo's user. */
const director: Director = (history) => {
  const prompts = history.filter(({ role }) => role === 'user');
  if (prompts[0]?.text.includes('[[')) return followScript(history);
  const steps = (chapters[prompts.length - 1]?.steps ?? []).map((step) =>
    step.kind === 'text' ? { ...step, chunks: step.chunks.map((text) => text.replace(/^\*.*?\*\s+/, '')) } : step,
  );
  return nextSteps(steps, history.slice(history.findLastIndex(({ role }) => role === 'user')));
};

const sandbox = await createSandbox(director);
const browser = await launchChromium();
const crystal = new Crystal(sandbox, serverHost(browser, sandbox, 2));

/** Allows each request until the one that `until` finds, or else to the end of the turn. */
async function allowUntil(until: RegExp): Promise<void> {
  const end = crystal.transcript.getByText(until);
  await expect(async () => {
    if (!(await end.isVisible())) await crystal.button('Allow').click({ timeout: 300 });
    await expect(end).toBeVisible({ timeout: 2000 });
  }).toPass({ timeout: 60_000 });
}

const neighbour = (project: string, name: string, script: string, ...flags: string[]): Promise<unknown> =>
  crystal.control('new', `${name}\n${script}`, '--project', project, '--permission', 'ignore', ...flags);
const lines = (count: number): string => Array.from({ length: count }, () => '//').join('\\n');

try {
  await crystal.open((page) => page.emulateMedia({ colorScheme: 'dark' }));
  for (const name of ['split-the-bill', 'receipts-api']) {
    await crystal.control('project', 'add', createRepository(sandbox, { name, files: sampleFiles }).path);
  }
  await crystal.control('project', 'set', 'split-the-bill', 'openIdeCommand', 'code .');
  await crystal.button('New session').click();
  await crystal.pick('Project', 'split-the-bill');
  await crystal.page.getByLabel('Session name').fill('Stop losing cents');
  await crystal.send('Three shares of $100.00 add up to $99.99. Find out why and fix it.');
  await allowUntil(/^Turn 1/);

  await neighbour('split-the-bill', 'Support other currencies', '[[run tail -f README.md]]');
  await neighbour('split-the-bill', 'Export a bill as CSV', `[[write src/csv.js ${lines(64)}]]`, '--wait');
  await neighbour(
    'receipts-api',
    'Retry failed uploads',
    `[[write src/format.js ${lines(3)}]] [[write src/retry.js ${lines(112)}]]`,
    '--wait',
  );
  await neighbour('receipts-api', 'Upgrade to Node 24', '[[run tail -f README.md]]');
  await crystal.row('Export a bill').click();
  await crystal.row('Stop losing cents').click();

  await crystal.send('Good. Now let people add a tip.');
  await allowUntil(/wants to run a command/);
  await expect(crystal.changes.getByRole('option')).toHaveCount(4);
  await expect(crystal.changes.getByText('import', { exact: true }).first()).toHaveAttribute('style', /keyword/);
  await crystal.page.mouse.move(0, 0);
  await crystal.page.screenshot({ path: join(import.meta.dirname, '..', 'docs', 'images', 'session.png') });
} finally {
  await crystal.host.quit();
  await browser.close();
  await sandbox.dispose();
}
