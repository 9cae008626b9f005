// Runs the built desktop entry in Node against the double, with the real electron-store. Prints a line when it is up.
import { registerHooks } from 'node:module';
import { homedir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { ElectronDouble } from './double.ts';

const double = new ElectronDouble({ userHome: homedir() });
Object.assign(globalThis, { electronDouble: double.electron });
const builtIn: Record<string, string> = {
  electron: 'data:text/javascript,export default globalThis.electronDouble',
  'original-fs': 'node:fs',
};
registerHooks({ resolve: (name, context, next) => next(builtIn[name] ?? name, context) });

await import(new URL('../../out/main/desktop.js', import.meta.url).href);
double.becomeReady();

while (!double.windows[0]?.webContents.mainFrame.url && double.exitCode === null) await sleep(20);
console.log(double.errorBoxes[0] ?? 'open');
while (double.exitCode === null) await sleep(20);
process.exit(double.exitCode);
