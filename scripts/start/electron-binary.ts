import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasDisplay } from '../../main/hosts/display.ts';

export type ElectronBinary = { path: string } | { whyNot: string };

interface Options {
  /** The `electron` package. */
  folder?: string;
  downloadMs?: number;
}

/** Where the package itself would look. Importing it instead would start a download with no time limit. */
function installedPath(folder: string, env: NodeJS.ProcessEnv): string | null {
  const pathFile = join(folder, 'path.txt');
  const name = existsSync(pathFile) ? readFileSync(pathFile, 'utf8') : 'electron';
  const path = join(env.ELECTRON_OVERRIDE_DIST_PATH || join(folder, 'dist'), name);
  return existsSync(path) ? path : null;
}

/** Downloads the binary on first use. */
export async function findElectron(env: NodeJS.ProcessEnv, options: Options = {}): Promise<ElectronBinary> {
  const { folder = join(import.meta.dirname, '../../node_modules/electron'), downloadMs = 180_000 } = options;
  if (!hasDisplay(env)) return { whyNot: 'There is no display for a window.' };
  const installed = installedPath(folder, env);
  if (installed) return { path: installed };

  console.error('Downloading Electron. To do without it, press Ctrl-C and add "-- --browser" to the command.');
  // With this process's own environment, which holds npm's mirror and proxy settings.
  const download = spawn(process.execPath, [join(folder, 'install.js')], {
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: downloadMs,
    killSignal: 'SIGKILL',
  });
  const [output] = await Promise.all([download.stderr.toArray(), once(download, 'close')]);
  const path = installedPath(folder, env);
  if (path) return { path };
  const cause = download.killed ? 'it took too long' : /^\w*Error.*/m.exec(output.join(''))?.[0];
  return {
    whyNot: `Electron could not be downloaded${cause ? ` (${cause})` : ''}. "npx install-electron" tries again.`,
  };
}
