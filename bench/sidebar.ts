import type { Browser, Page } from '@playwright/test';
import { launchChromium, serverHost } from '../e2e/support/hosts.ts';
import type { Project } from '../shared/api/projects.ts';
import { crystalctlIn } from '../testing/crystalctl.ts';
import { createRepository } from '../testing/repositories.ts';
import { createSandbox, type Sandbox } from '../testing/sandbox.ts';
import { Seed } from '../testing/seed.ts';
import { type Comparison, type Contender, compare } from './compare.ts';

const ROUNDS = 21;
const SESSIONS_PER_FOLDER = 25;
const LAST = 'The very last session';

/** In folders, with nothing collapsed. One project, so that both windows ask git for as many branches. */
async function fill(sandbox: Sandbox, sessions: number): Promise<void> {
  const { json } = crystalctlIn(sandbox);
  const { id } = (await json(['project', 'add', createRepository(sandbox).path])) as Project;
  await json(['quit']);
  using seed = new Seed(sandbox);
  let folder: string | null = null;
  for (let at = 0; at < sessions; at++) {
    if (at % SESSIONS_PER_FOLDER === 0) folder = seed.folder(id, `Milestone ${at / SESSIONS_PER_FOLDER}`);
    const name = at === sessions - 1 ? LAST : `Round the tax of order ${at} once`;
    seed.session(id, name, { folder_id: folder, status: at % 40 === 0 ? 'failed' : 'completed' });
  }
}

/** In the page: presses End in the tree as soon as there is one, and notes when the last session is on screen. */
function timeUntilUsable(last: string): void {
  const frame = (): Promise<unknown> => new Promise(requestAnimationFrame);
  const onScreen = (row: Element): boolean =>
    row.getBoundingClientRect().bottom <= innerHeight && row.checkVisibility({ visibilityProperty: true });
  const rows = (): Element[] => [...document.querySelectorAll('[role=treeitem]')].filter(onScreen);
  async function use(): Promise<number> {
    while (rows().length === 0) await frame();
    document.querySelector('[role=tree]')?.dispatchEvent(new KeyboardEvent('keydown', { key: 'End', bubbles: true }));
    while (!rows().some((row) => row.textContent?.includes(last))) await frame();
    return performance.now();
  }
  Object.assign(window, { usable: use() });
}

async function backToTop(page: Page): Promise<void> {
  await page.getByRole('tree').press('Home');
  // Long enough for the place to be stored, and for the page's other loading to end.
  await page.waitForTimeout(600);
}

async function loading(browser: Browser, sandbox: Sandbox, sessions: number): Promise<Contender & AsyncDisposable> {
  await fill(sandbox, sessions);
  const host = serverHost(browser, sandbox);
  const page = await host.start(async (opened) => void (await opened.addInitScript(timeUntilUsable, LAST)));
  const usable = (): Promise<number> => page.evaluate(() => (window as unknown as { usable: Promise<number> }).usable);
  await usable();
  await backToTop(page);
  return {
    label: `${sessions.toLocaleString('en')} sessions`,
    async run() {
      await page.reload();
      const time = await usable();
      await backToTop(page);
      return time;
    },
    [Symbol.asyncDispose]: () => host.quit(),
  };
}

/** In Chromium, from asking for the page until its tree has taken a key press and shows the last session of all. */
export async function sidebar(sandbox: Sandbox): Promise<Comparison[]> {
  const other = await createSandbox();
  try {
    await using browser = await launchChromium();
    await using many = await loading(browser, sandbox, 5000);
    await using few = await loading(browser, other, 50);
    return [
      {
        title: 'Loading the window until the sidebar is usable',
        target: { atMost: 1.5 },
        ...(await compare(ROUNDS, many, few)),
      },
    ];
  } finally {
    await other.dispose();
  }
}
