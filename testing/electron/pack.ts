import { cp, mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { extractAll } from '@electron/asar';
import { execa } from 'execa';

const root = join(import.meta.dirname, '..', '..');

/** Electron's binary holds this text, then a version, a count, and a `0` or `1` for each fuse. */
const FUSE_MARK = 'dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX';
const FUSES = [
  'runAsNode',
  'cookieEncryption',
  'nodeOptions',
  'inspect',
  'asarIntegrity',
  'onlyAsar',
  'snapshot',
  'fileProtocol',
];
const AS_RELEASED = '10110001';

export interface PackedApp {
  /** As electron-builder wrote it, beside its `app.asar.unpacked`. */
  archive: string;
  /** A folder named `app.asar` with all of the archive's files, which is how Electron shows it. */
  appPath: string;
  fusesOn: string[];
}

/** Runs `npm run package` as far as the folder that installers are made from, around a text file in Electron's place. */
export async function packApp(folder: string, env: Record<string, string>): Promise<PackedApp> {
  const [standIn, output] = [join(folder, 'stand-in'), join(folder, 'dist')];
  await mkdir(join(standIn, 'resources'), { recursive: true });
  await writeFile(join(standIn, 'electron'), `${FUSE_MARK}\x01\x08${AS_RELEASED}`);
  const args = ['--dir', `-c.electronDist=${standIn}`, `-c.directories.output=${output}`];
  await execa(process.execPath, [join(root, 'scripts', 'package.ts'), ...args], { env });

  const built = join(output, process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`);
  const archive = join(built, 'resources', 'app.asar');
  const appPath = join(folder, 'Crystal app', 'resources', 'app.asar');
  extractAll(archive, appPath);
  await cp(dirname(archive), dirname(appPath), { recursive: true, filter: (path) => !path.startsWith(archive) });
  const wire = (await readFile(join(built, 'crystal-desktop'), 'latin1')).slice(FUSE_MARK.length + 2);
  return { archive, appPath, fusesOn: FUSES.filter((_, index) => wire[index] === '1') };
}
