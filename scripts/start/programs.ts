import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';

const root = join(import.meta.dirname, '../..');

export const crystalctl = join(root, 'bin', 'crystalctl.js');

/** Passes signals on, so that the child closes properly before this process ends. */
export async function exitCodeOf(child: ChildProcess): Promise<number> {
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  const pass = (signal: NodeJS.Signals): void => {
    // Windows gives Ctrl-C to the child as well, and `kill` there would end it on the spot.
    if (process.platform !== 'win32') child.kill(signal);
  };
  for (const signal of signals) process.on(signal, pass);
  try {
    const [code] = await once(child, 'close');
    return code ?? 1;
  } finally {
    for (const signal of signals) process.off(signal, pass);
  }
}

function whyItCannotRun(binary: string, output: string): string | null {
  if (/SUID sandbox helper|No usable sandbox/.test(output)) {
    const helper = join(dirname(binary), 'chrome-sandbox');
    return [
      "This system, like Ubuntu 24.04, lets only root set up Electron's sandbox. For the desktop app, run this once:",
      `  sudo chown root "${helper}" && sudo chmod 4755 "${helper}"`,
    ].join('\n');
  }
  if (/Running as root without/.test(output)) return "Electron's sandbox does not run as root.";
  if (/Missing X server|Failed to connect to Wayland/.test(output)) return 'Electron cannot reach the display.';
  const library = /loading shared libraries: ([^:]+)/.exec(output)?.[1];
  return library ? `Electron needs the system library ${library}. Install it for the desktop app.` : null;
}

export interface ElectronRun {
  child: ChildProcess;
  /** `whyNot` is set when Electron cannot run on this system at all. */
  ended: Promise<{ code: number; whyNot: string | null }>;
}

export function runElectron(binary: string, userEnv: NodeJS.ProcessEnv, args: string[] = []): ElectronRun {
  // The terminals of some editors set this, and it would turn Electron into plain Node.
  const { ELECTRON_RUN_AS_NODE: _asNode, ...env } = userEnv;
  const child = spawn(binary, [root, ...args], { env, stdio: ['ignore', 'inherit', 'pipe'] });
  let firstOutput = '';
  child.stderr.on('data', (chunk: Buffer) => {
    process.stderr.write(chunk);
    if (firstOutput.length < 10_000) firstOutput += chunk;
  });
  const ended = exitCodeOf(child).then(
    (code) => ({ code, whyNot: code === 0 ? null : whyItCannotRun(binary, firstOutput) }),
    (error: Error) => ({ code: 1, whyNot: `Electron could not be run (${error.message}).` }),
  );
  return { child, ended };
}
