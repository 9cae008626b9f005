import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { npm, SetupError } from './run.js';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8').replace(/^\uFEFF/, ''));

/** npm's record of what it installed, which it writes last. */
const receiptOf = (folder) => join(folder, 'node_modules', '.package-lock.json');

/** Native binaries are optional packages, and npm leaves them out without a word on a Node that they call too old. */
function isNeeded({ optional, devOptional, os, cpu, libc }) {
  if (!optional && !devOptional) return true;
  if (!os?.includes(process.platform) || (cpu && !cpu.includes(process.arch))) return false;
  return !libc || libc.includes(process.report.getReport().header.glibcVersionRuntime ? 'glibc' : 'musl');
}

/** Whether `node_modules` holds what the lockfile lists, whoever installed it. */
export function isInstalled(folder) {
  const wanted = readJson(join(folder, 'package-lock.json')).packages;
  try {
    const installed = readJson(receiptOf(folder)).packages;
    return Object.entries(wanted)
      .filter(([path, entry]) => path !== '' && isNeeded(entry))
      .every(([path, { version }]) => installed[path].version === version && existsSync(join(folder, path)));
  } catch {
    return false;
  }
}

export async function installDependencies(folder, node) {
  if (isInstalled(folder)) return;
  console.error(`Installing the dependencies of ${folder}`);
  // Only the packages in `allowScripts` run theirs, on any version of npm. Otherwise better-sqlite3, which comes
  // built, would still ask for Python and a compiler.
  const { allowScripts = {} } = readJson(join(folder, 'package.json'));
  const allowed = Object.keys(allowScripts).filter((name) => allowScripts[name]);
  const where = { cwd: folder, node };
  let done = false;
  try {
    done =
      (await npm(['ci', '--ignore-scripts', '--include=dev', '--include=optional'], where)) &&
      (allowed.length === 0 || (await npm(['rebuild', '--ignore-scripts=false', ...allowed], where)));
  } finally {
    if (!done) rmSync(receiptOf(folder), { force: true });
  }
  if (!done) {
    throw new SetupError(
      `npm could not install the dependencies of ${folder}; its reason is above. ` +
        'Check the connection to your npm registry and the room on the disk, then run the command again.',
    );
  }
}
