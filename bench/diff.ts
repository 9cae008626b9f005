import type { Page } from '@playwright/test';
import { launchChromium, serverHost } from '../e2e/support/hosts.ts';
import type { Session } from '../shared/api/sessions.ts';
import { crystalctlIn } from '../testing/crystalctl.ts';
import { createRepository } from '../testing/repositories.ts';
import type { Sandbox } from '../testing/sandbox.ts';
import { type Comparison, compare, timed } from './compare.ts';

const ROUNDS = 11;
const FILES = 2000;
/** Half are changed, so each file's diff has this many added and removed lines. */
const LINES = 50;
const ALLOWANCE_MS = 200;

const source = (file: number, lines: number, call: string): string =>
  Array.from({ length: lines }, (_, line) => {
    const name = line % 10 < 5 ? call : 'keep';
    return `export const total${file}_${line} = ${name}(order.lines[${line}].net * ${file}, 'EUR'); // In cents.\n`;
  }).join('');

const manyFiles = (call: string): Record<string, string> =>
  Object.fromEntries(
    Array.from({ length: FILES }, (_, at) => [`src/part${at % 40}/file${at}.ts`, source(at, LINES, call)]),
  );

/** In the page: from the click that opens the pane until a changed line has been painted. */
async function timeUntilShown(button: HTMLElement): Promise<number> {
  const start = performance.now();
  button.click();
  while (!document.querySelector('article ins')) {
    if (performance.now() - start > 60_000) throw new Error('The diff did not appear.');
    await new Promise(requestAnimationFrame);
  }
  await new Promise((painted) => setTimeout(painted));
  return performance.now() - start;
}

/** In the page: scrolls as a wheel does, and then as a dragged scroll bar does, to the end. */
async function longestTask(scroller: HTMLElement): Promise<number> {
  // The browser reports only tasks over 50 ms.
  let longest = 50;
  const note = (tasks: PerformanceEntry[]): void => {
    longest = Math.max(longest, ...tasks.map(({ duration }) => duration));
  };
  const observer = new PerformanceObserver((tasks) => note(tasks.getEntries()));
  observer.observe({ type: 'longtask' });
  const frame = (): Promise<unknown> => new Promise(requestAnimationFrame);
  const read = new Set<string | null | undefined>();
  for (const leap of [200, scroller.scrollHeight / 200]) {
    for (let step = 0; step < 210; step++) {
      scroller.scrollTop += leap;
      await frame();
      // Now and then it waits for the lines, so that they are drawn and not merely scrolled past.
      while (step % 5 === 0 && !scroller.querySelector('ins, del')) await frame();
      read.add(scroller.querySelector('ins, del')?.textContent);
    }
  }
  note(observer.takeRecords());
  if (read.size < 50) throw new Error('The diff did not scroll.');
  return longest;
}

async function scrolling(page: Page, what: string): Promise<Comparison> {
  await page.locator('article ins').first().waitFor();
  const value = await page.getByRole('group', { name: 'Diffs' }).evaluate(longestTask);
  const measured = { label: value > 50 ? 'longest task' : 'no task longer than', value };
  return { title: `Scrolling ${what}`, unit: 'ms', measured, baseline: null, target: { atMost: 100 } };
}

/** In Chromium: a diff of 100,000 lines, first in 2,000 files and then in one. */
export async function diff(sandbox: Sandbox): Promise<Comparison[]> {
  const { json } = crystalctlIn(sandbox);
  const repository = createRepository(sandbox, {
    files: { ...manyFiles('round'), 'one.ts': source(0, FILES * LINES, 'round') },
  });
  repository.git('switch', '--quiet', '--create', 'many');
  repository.write(manyFiles('exact'));
  repository.commit('Many');
  repository.git('switch', '--quiet', '--create', 'one', 'main');
  repository.write({ 'one.ts': source(0, FILES * LINES, 'exact') });
  repository.commit('One');
  repository.git('switch', '--quiet', 'main');
  await json(['project', 'add', repository.path]);
  const create = async (name: string): Promise<Session> => {
    const args = ['new', '--project', repository.path, '--name', name, '--permission', 'ignore', '--wait'];
    return (await json([...args, `[[run git merge --ff-only --quiet ${name}]]`])) as Session;
  };
  const { worktreePath } = await create('many');
  await create('one');

  await using browser = await launchChromium();
  const host = serverHost(browser, sandbox);
  const page = await host.start(async () => {});
  const toggle = page.getByRole('button', { name: 'Changes', exact: true });
  async function open(): Promise<number> {
    await page.getByRole('button', { name: 'Hide changes' }).click();
    // Long enough for that to be stored. The reload leaves the page nothing of the diff.
    await page.waitForTimeout(500);
    await page.reload();
    await page.getByText('Done.', { exact: true }).waitFor();
    const time = await toggle.evaluate(timeUntilShown);
    // The colouring and the watch that follow must not fall on git's turn.
    await page.waitForTimeout(1500);
    return time;
  }
  try {
    await page.getByRole('treeitem', { name: /many/ }).click();
    await page.getByText('2,000 files', { exact: true }).waitFor();
    const { unit, measured, baseline } = await compare(
      ROUNDS,
      { label: 'first file on screen', run: open },
      { label: 'git diff', run: () => timed(async () => repository.git('-C', worktreePath, 'diff', 'main')) },
    );
    const git = baseline?.value ?? Number.NaN;
    const allowed = {
      label: `2 × git diff (${git.toFixed(0)} ms) + ${ALLOWANCE_MS} ms`,
      value: 2 * git + ALLOWANCE_MS,
    };
    const results: Comparison[] = [
      { title: 'Opening a diff of 2,000 files', unit, measured, baseline: allowed, target: { atMost: 1 } },
      await scrolling(page, '2,000 files'),
    ];
    await page.getByRole('treeitem', { name: /\bone\b/ }).click();
    await page.getByRole('button', { name: 'Show it' }).click();
    return [...results, await scrolling(page, 'one file of 100,000 changed lines')];
  } finally {
    await host.quit();
  }
}
