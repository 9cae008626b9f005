import { execFileSync } from 'node:child_process';
import Sqlite from 'better-sqlite3';
import { launchChromium, serverHost } from '../e2e/support/hosts.ts';
import { locateHome } from '../main/base/home/paths.ts';
import { connectToOwner } from '../main/hosts/client/connect.ts';
import type { Session } from '../shared/api/sessions.ts';
import { limits } from '../shared/limits.ts';
import { count } from '../shared/util/count.ts';
import { crystalctlIn } from '../testing/crystalctl.ts';
import { createRepository } from '../testing/repositories.ts';
import type { Sandbox } from '../testing/sandbox.ts';
import { type Comparison, compare, median, SCALE, timed } from './compare.ts';
import { writeTurns } from './history.ts';
import { scrolling } from './scrolling.ts';
import { longReply } from './traffic.ts';

const ROUNDS = 11;
const FILES = 2000 * SCALE;
/** Half are changed, so each file's diff has this many added and removed lines. */
const LINES = 50;
/** It does not grow with `SCALE`, since a file twice as large is not shown. */
const LINES_IN_ONE_FILE = 100_000;
const TRANSCRIPT_ROWS = 10_000 * SCALE;
const DOWN_A_DIFF = { lines: 'ins, del', direction: 1 } as const;
const UP_A_TRANSCRIPT = { lines: '.prose p, .verbatim', direction: -1 } as const;

const source = (file: number, lines: number, call: string): string =>
  Array.from({ length: lines }, (_, line) => {
    const name = line % 10 < 5 ? call : 'keep';
    return `export const total${file}_${line} = ${name}(order.lines[${line}].net * ${file}, 'EUR'); // In cents.\n`;
  }).join('');

const manyFiles = (call: string): Record<string, string> =>
  Object.fromEntries(
    Array.from({ length: FILES }, (_, at) => [`src/part${at % 40}/file${at}.ts`, source(at, LINES, call)]),
  );

/** In the page: from the click that opens the pane until a changed line has been painted, and until every file is listed. */
async function timeUntilShown(button: HTMLElement, files: string): Promise<Record<'line' | 'list', number>> {
  const start = performance.now();
  async function until(isShown: () => unknown): Promise<number> {
    while (!isShown()) {
      if (performance.now() - start > 60_000) throw new Error('The diff did not appear.');
      await new Promise(requestAnimationFrame);
    }
    await new Promise((painted) => setTimeout(painted));
    return performance.now() - start;
  }
  button.click();
  return {
    line: await until(() => document.querySelector('article ins')),
    list: await until(() => document.querySelector('[data-review] [role=option][aria-setsize]')?.ariaSetSize === files),
  };
}

/** Long replies with lists and code, of which one in twenty is fifteen times as long. */
async function addLongSession(sandbox: Sandbox, projectId: number): Promise<void> {
  const { call, close } = await connectToOwner(sandbox.env);
  const { id } = await call('sessions.create', { projectId, name: 'talkative' });
  await call('sessions.wait', { id }).finally(close);
  const reply = (number: number): string =>
    Array.from({ length: number % 60 === 0 ? 15 : 1 }, (_, part) => longReply(number * 100 + part, id)).join('\n\n');
  const db = new Sqlite(locateHome(sandbox.env).database);
  db.transaction(writeTurns).immediate(db, id, TRANSCRIPT_ROWS, reply);
  db.close();
}

/** In Chromium: a diff of 100,000 lines, first in 2,000 files and then in one, and a long transcript. */
export async function diff(sandbox: Sandbox): Promise<Comparison[]> {
  const { json } = crystalctlIn(sandbox);
  const repository = createRepository(sandbox, {
    files: { ...manyFiles('round'), 'one.ts': source(0, LINES_IN_ONE_FILE, 'round') },
  });
  repository.git('switch', '--quiet', '--create', 'many');
  repository.write(manyFiles('exact'));
  repository.commit('Many');
  repository.git('switch', '--quiet', '--create', 'one', 'main');
  repository.write({ 'one.ts': source(0, LINES_IN_ONE_FILE, 'exact') });
  repository.commit('One');
  repository.git('switch', '--quiet', 'main');
  await json(['project', 'add', repository.path]);
  const create = async (name: string): Promise<Session> => {
    const args = ['new', '--project', repository.path, '--name', name, '--permission', 'ignore', '--wait'];
    return (await json([...args, `[[run git merge --ff-only --quiet ${name}]]`])) as Session;
  };
  const { worktreePath, projectId } = await create('many');
  await create('one');

  await using browser = await launchChromium();
  const host = serverHost(browser, sandbox);
  const page = await host.start(async () => {});
  const toggle = page.getByRole('button', { name: 'Changes', exact: true });
  const listTimes: number[] = [];
  async function open(): Promise<number> {
    await page.getByRole('button', { name: 'Hide changes' }).click();
    // Long enough for that to be stored. The reload leaves the page nothing of the diff.
    await page.waitForTimeout(500);
    await page.reload();
    await page.getByText('Done.', { exact: true }).waitFor();
    const { line, list } = await toggle.evaluate(timeUntilShown, String(Math.min(FILES, limits.changedFiles)));
    listTimes.push(list);
    // The colouring and the watch that follow must not fall on git's turn.
    await page.waitForTimeout(1500);
    return line;
  }
  try {
    await page.getByRole('treeitem', { name: /many/ }).click();
    const files = count(FILES, 'file');
    await page.getByText(files).first().waitFor();
    const gitDiff = async (): Promise<unknown> =>
      execFileSync('git', ['diff', 'main'], { cwd: worktreePath, env: sandbox.env, stdio: 'ignore' });
    const opening = await compare(
      ROUNDS,
      { label: 'first line on screen', run: open },
      { label: 'git diff', run: () => timed(gitDiff) },
    );
    const diffs = page.getByRole('group', { name: 'Diffs' });
    const many = await scrolling(files, diffs, DOWN_A_DIFF);
    await page.getByRole('treeitem', { name: /\bone\b/ }).click();
    await page.getByRole('button', { name: 'Show it' }).click();
    const one = await scrolling('one file of 100,000 changed lines', diffs, DOWN_A_DIFF);
    await addLongSession(sandbox, projectId);
    await page.getByRole('treeitem', { name: /talkative/ }).click();
    // A session with no prompt opens its terminal, which must not start in the middle of the scrolling.
    await page.locator('.xterm').waitFor();
    await page.getByRole('button', { name: 'Terminal', exact: true }).click();
    const transcript = page.getByRole('region', { name: 'Transcript' });
    const long = await scrolling(`a transcript of ${count(TRANSCRIPT_ROWS, 'row')}`, transcript, UP_A_TRANSCRIPT);
    const beside = { label: 'every file listed and counted', value: median(listTimes) };
    return [{ title: `Opening a diff of ${files}`, ...opening, beside, target: { atMost: 1.3 } }, many, one, long];
  } finally {
    await host.quit();
  }
}
