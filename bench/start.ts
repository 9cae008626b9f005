import type { Browser } from '@playwright/test';
import { launchChromium, serverHost } from '../e2e/support/hosts.ts';
import { createSandbox, type Sandbox } from '../testing/sandbox.ts';
import { type Comparison, type Contender, compare, timed } from './compare.ts';
import { writeHistory } from './history.ts';

const ROUNDS = 15;

async function starting(browser: Browser, sandbox: Sandbox, label: string, rows: number): Promise<Contender> {
  await writeHistory(sandbox, rows);
  return {
    label,
    async run() {
      const host = serverHost(browser, sandbox);
      const time = await timed(async () => {
        const page = await host.start(async () => {});
        await page.waitForFunction(
          () => document.querySelector('[role=treeitem]') && document.querySelector('textarea'),
        );
        await page.keyboard.press('a');
      });
      await host.quit();
      return time;
    },
  };
}

/** From starting the core's process until a new page shows the sidebar, and its prompt box has taken a key. */
export async function start(sandbox: Sandbox): Promise<Comparison[]> {
  const other = await createSandbox();
  try {
    await using browser = await launchChromium();
    const full = await starting(browser, sandbox, '1,000,000 outputs', 1_000_000);
    const empty = await starting(browser, other, 'an empty home', 0);
    return [{ title: 'From start to usable', target: { atMost: 1.2 }, ...(await compare(ROUNDS, full, empty)) }];
  } finally {
    await other.dispose();
  }
}
