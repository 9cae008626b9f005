// To prepare `npm install --global <git URL>`, npm runs a second npm in a temporary clone. That one inherits `--global`,
// so it sets aside the folder that the first is filling, and puts a link to the clone in its place.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  unlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { npm } from './run.js';

/** Puts the folder back and gives its path. Null in any other kind of install, `npm link` included. */
export function takeBackGlobalFolder(clone, env) {
  const { _PACOTE_NO_PREPARE_: preparingGit, npm_config_global_prefix: prefix, npm_package_name: name } = env;
  if (!preparingGit || !prefix) return null;
  const packages = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules');
  const folder = join(packages, name);
  if (!existsSync(folder) || realpathSync(folder) !== realpathSync(clone)) return null;
  unlinkSync(folder);
  const setAside = readdirSync(packages).find((entry) => new RegExp(`^\\.${name}-\\w{8}$`).test(entry));
  if (setAside) renameSync(join(packages, setAside), folder);
  else mkdirSync(folder);
  return folder;
}

/** Installs the dependencies again, since what the first npm unpacked meanwhile went through the link. */
export function refillGlobalFolder(clone, folder) {
  rmSync(join(folder, 'node_modules'), { recursive: true, force: true });
  copyFileSync(join(clone, 'package.json'), join(folder, 'package.json'));
  // The inherited `--include=dev` would win over `--omit`, so it is replaced.
  return npm(
    ['install', '--include=optional', '--omit=dev', '--ignore-scripts', '--no-package-lock', '--prefer-offline'],
    { cwd: folder },
  );
}
