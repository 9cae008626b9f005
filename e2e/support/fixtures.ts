import { type Browser, test as base, expect } from '@playwright/test';
import { createSandbox } from '../../testing/sandbox.ts';
import { Crystal } from './crystal.ts';
import { electronHost, launchChromium, serverHost } from './hosts.ts';

export interface Options {
  /** The Electron binary to run the specs in. Null runs them in Chromium, through `crystalctl serve`. */
  electron: string | null;
}

export const test = base.extend<{ crystal: Crystal }, Options & { chromium: Browser | null }>({
  electron: [null, { option: true, scope: 'worker' }],
  chromium: [
    async ({ electron }, use) => {
      const browser = electron ? null : await launchChromium();
      await use(browser);
      await browser?.close();
    },
    { scope: 'worker' },
  ],
  async crystal({ electron, chromium }, use, info) {
    const sandbox = await createSandbox();
    const crystal = new Crystal(
      sandbox,
      chromium ? serverHost(chromium, sandbox) : electronHost(electron ?? '', sandbox),
    );
    await use(crystal);
    if (info.status !== info.expectedStatus) {
      await crystal.page?.screenshot({ path: info.outputPath('window.png') }).catch(() => {});
    }
    await crystal.host.quit();
    await sandbox.dispose();
    expect(crystal.faults).toEqual([]);
  },
});

export const neverAsk = { defaultPermissionMode: 'ignore' };

/** A directive for the scripted model. The space keeps a closing bracket of the input apart from the directive's. */
export const call = (tool: string, input: unknown): string => `[[call ${tool} ${JSON.stringify(input)} ]]`;

/** A command that runs until the file `gate` exists, so that a test decides how long a turn lasts. */
export const waitFor = (gate: string): string =>
  `[[run node -e "setInterval(() => fs.existsSync('${gate}') && process.exit(), 50)"]]`;
