// Packages are prepared without their install scripts. Some read or write the checkout's own files, as Prisma's and
// Husky's do, so they all run in each checkout.

import { readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { z } from 'zod';
import { exists } from '../../base/lib/paths.ts';
import { parseJson } from '../../base/lib/text.ts';
import { workspaceFolders } from '../suggestions/javascript.ts';
import { Inputs, NotPreparable } from './inputs.ts';
import type { Installer } from './installer.ts';

const Manifest = z.looseObject({ scripts: z.record(z.string(), z.unknown()).optional() });
const Installed = z.object({ packages: z.record(z.string(), z.object({ hasInstallScript: z.boolean().optional() })) });
const Modules = z.object({ pendingBuilds: z.array(z.string()) });

const RUNS_ON_INSTALL = /^((pre|post)?(install|prepare)|prepublish|dependencies|pnpm:devPreinstall)$/;
/** These are built from files that the lockfile does not describe. */
const FROM_SOURCE = /["' @]file:|specifier: link:|git\+|codeload\.github/;
const VARIABLES = /^(p?npm_config_(?!user_agent|local_prefix)|NODE_ENV$|PNPM_HOME$)/i;

/** Returns the folders to fill, and whether the project's own packages have work to do on an install. */
async function addManifests(inputs: Inputs, lockfile: string | null): Promise<{ folders: string[]; ownWork: boolean }> {
  if (lockfile === null) throw new NotPreparable('there is no lockfile');
  if (FROM_SOURCE.test(lockfile)) throw new NotPreparable('a dependency is built from a folder or a git repository');
  const workspace = await workspaceFolders(inputs.folder);
  if (!workspace) throw new NotPreparable("the workspace's packages cannot be listed");
  const packages = ['.', ...workspace];
  let ownWork = false;
  for (const folder of packages) {
    const path = posix.join(folder, 'package.json');
    const manifest = Manifest.safeParse(parseJson(await inputs.add(path))).data;
    if (!manifest) throw new NotPreparable(`${path} is not valid`);
    // An edited script needs no new copy.
    const { scripts = {}, ...rest } = manifest;
    inputs.files.set(path, Buffer.from(JSON.stringify(rest)));
    await inputs.add(posix.join(folder, '.npmrc'));
    ownWork ||= Object.keys(scripts).some((name) => RUNS_ON_INSTALL.test(name));
    ownWork ||= (folder !== '.' && 'bin' in rest) || (await exists(join(inputs.folder, folder, 'binding.gyp')));
  }
  return { folders: packages.map((folder) => posix.join(folder, 'node_modules')), ownWork };
}

export const npm: Installer = {
  pattern: /^npm (ci|install|i)( --(no-audit|no-fund|prefer-offline|legacy-peer-deps))*\n/,
  programs: () => ['node', 'npm'],
  variables: VARIABLES,
  userFiles: ['.npmrc'],
  async plan(command, inputs) {
    const lockfile = (await inputs.add('npm-shrinkwrap.json')) ?? (await inputs.add('package-lock.json'));
    const { folders, ownWork } = await addManifests(inputs, lockfile);
    const flags = `${command.replace(/^npm \w+/, '')} --no-audit --no-fund`;
    // With everything in place, `npm install` only links programs and runs the project's own scripts.
    return {
      prepare: `npm ci --ignore-scripts${flags}`,
      folders,
      finish: ownWork ? [`npm install --no-save${flags}`] : [],
    };
  },
  async pendingBuilds(folder) {
    const { packages } = Installed.parse(parseJson(await new Inputs(folder).add('node_modules/.package-lock.json')));
    const names = Object.entries(packages).flatMap(
      ([path, { hasInstallScript }]) => (hasInstallScript && /^(?:.*\/)?node_modules\/(.+)/.exec(path)?.[1]) || [],
    );
    if (names.some((name) => !/^(@[\w.-]+\/)?\w[\w.-]*$/.test(name)))
      throw new NotPreparable('a package has an odd name');
    return names.length > 0 ? `npm rebuild ${[...new Set(names)].map((name) => `'${name}'`).join(' ')}` : null;
  },
};

export const pnpm: Installer = {
  pattern: /^pnpm (install|i)( --(frozen-lockfile|prefer-offline))*\n/,
  programs: () => ['node', 'pnpm'],
  variables: VARIABLES,
  userFiles: ['.npmrc', '.config/pnpm/rc', '.config/pnpm/config.yaml'],
  async plan(command, inputs) {
    const { folders, ownWork } = await addManifests(inputs, await inputs.add('pnpm-lock.yaml'));
    const patches = await readdir(join(inputs.folder, 'patches')).catch(() => []);
    const patchFiles = patches.flatMap((name) => (name.endsWith('.patch') ? `patches/${name}` : []));
    await inputs.addAll(['pnpm-workspace.yaml', '.pnpmfile.cjs', '.pnpmfile.mjs', ...patchFiles]);
    const finish = `${command} --config.optimistic-repeat-install=false --config.confirm-modules-purge=false`;
    return { prepare: 'pnpm install --frozen-lockfile --ignore-scripts', folders, finish: ownWork ? [finish] : [] };
  },
  async pendingBuilds(folder, { files }) {
    const { parse } = await import('yaml');
    const { pendingBuilds } = Modules.parse(parse((await new Inputs(folder).add('node_modules/.modules.yaml')) ?? ''));
    if (pendingBuilds.length === 0) return null;
    return `pnpm ${files.has('pnpm-workspace.yaml') ? '--recursive ' : ''}rebuild --pending`;
  },
};
