import { glob } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import type { RunCommand } from '../../../shared/api/setup.ts';
import { type Manifest, packageManagerOf, parseManifest, scriptCommand, takesPortFlag } from './package-scripts.ts';
import { type ProjectFiles, projectFiles } from './project-files.ts';
import type { ShellSyntax } from './shell-syntax.ts';
import type { Tool } from './tool.ts';

interface Package extends Manifest {
  folder: string;
}

const MAX_PACKAGES = 500;
const MAX_SERVERS = 4;
/** With no tests, these at least show that the code compiles. */
const OTHER_CHECKS = ['typecheck', 'type-check', 'lint', 'build'];
/** These start other packages' scripts, and pass them no port of their own. */
const DELEGATES = /\b(turbo|nx|lerna|pnpm|yarn|workspaces?|filter|concurrently)\b/;
const STARTS_OTHERS = /\b(concurrently|npm-run-all|run-p|cd)\s|--(prefix|cwd|dir)\b/;
/** Such a `dev` script rebuilds a library, and serves nothing. */
const ONLY_BUILDS = /^(tsc|tsup|tsdown|rollup|unbuild|vite build)\b/;

const PnpmWorkspace = z.object({ packages: z.array(z.string()) });

/** `npm init` writes a test script that only fails. */
function scriptOf({ scripts }: Manifest, name: string): string {
  const script = scripts[name];
  return typeof script === 'string' && !script.includes('Error: no test specified') ? script.trim() : '';
}

async function workspacePatterns({ read }: ProjectFiles): Promise<string[]> {
  try {
    const { parse } = await import('yaml');
    return PnpmWorkspace.parse(parse(await read('pnpm-workspace.yaml'), { logLevel: 'error' })).packages;
  } catch {
    return parseManifest(await read('package.json')).workspaces;
  }
}

/** Such a pattern leads out of the repository, or has more alternatives than could be tried quickly. */
const isUnusual = (pattern: string): boolean =>
  pattern.length > 200 || /(^|[{,])\/|\.\.|(\{.*){3}|(\*+[^*]+){5}/.test(pattern);

/** Returns the folders of a workspace's packages, without its root, or null if they cannot all be found. */
export async function workspaceFolders(cwd: string): Promise<string[] | null> {
  const patterns = await workspacePatterns(await projectFiles(cwd));
  if (patterns.length > MAX_PACKAGES || patterns.some(isUnusual)) return null;
  const manifests = patterns.flatMap((pattern) => (pattern.startsWith('!') ? [] : `${pattern}/package.json`));
  const unwanted = patterns.flatMap((pattern) => (pattern.startsWith('!') ? pattern.slice(1) : []));
  const folders = new Set<string>();
  for await (const path of glob(manifests, { cwd, exclude: ['**/node_modules', ...unwanted] }))
    folders.add(dirname(path).replaceAll('\\', '/'));
  return [...folders].filter((path) => path !== '.').sort();
}

async function readPackages(root: string): Promise<Package[]> {
  const packages: Package[] = [];
  for (const folder of (await workspaceFolders(root))?.slice(0, MAX_PACKAGES) ?? []) {
    const { read } = await projectFiles(join(root, folder));
    packages.push({ ...parseManifest(await read('package.json')), folder });
  }
  return packages;
}

/** With no lockfile, none is written, since it would become part of every session's work. */
async function installCommand(manager: string, { find, read }: ProjectFiles): Promise<string> {
  if (manager === 'npm')
    return find('package-lock.json', 'npm-shrinkwrap.json') ? 'npm ci' : 'npm install --no-package-lock';
  if (manager === 'yarn' && (find('.yarnrc.yml') || /^__metadata:/m.test(await read('yarn.lock'))))
    return 'yarn install --immutable';
  if (manager === 'bun') {
    // Except on macOS, Bun would hard-link every checkout's packages to the same files.
    const backend = process.platform === 'darwin' ? '' : ' --backend=copyfile';
    return `bun install ${find('bun.lock', 'bun.lockb') ? '--frozen-lockfile' : '--no-save'}${backend}`;
  }
  return `${manager} install ${find('pnpm-lock.yaml', 'yarn.lock') ? '--frozen-lockfile' : '--no-lockfile'}`;
}

function rootCheck(manager: string, root: Manifest, shell: ShellSyntax): string | null {
  const name = ['test', 'check'].find((each) => scriptOf(root, each));
  if (!name) return null;
  // These would wait for changes for ever.
  const script = scriptOf(root, name);
  const once = /^react-scripts test\b/.test(script)
    ? '--watchAll=false'
    : /^ng test\b/.test(script)
      ? '--watch=false'
      : '';
  return scriptCommand(manager, name, shell, once);
}

/** Runs a script in each package that has it. */
function inEveryPackage(manager: string, name: string, packages: Package[], shell: ShellSyntax): string[] {
  const having = packages.filter((each) => scriptOf(each, name));
  if (having.length === 0) return [];
  const hasPlaceholder = packages.some((each) => name in each.scripts && !having.includes(each));
  if (manager === 'pnpm' && !hasPlaceholder) return [`pnpm --recursive run ${name}`];
  if (manager === 'npm' && !hasPlaceholder) return [`npm run ${name} --workspaces --if-present`];
  const option = { npm: '--prefix', pnpm: '--dir' }[manager] ?? '--cwd';
  return having.map(({ folder }) =>
    manager === 'bun'
      ? `bun run ${option} ${shell.quote(folder)} ${name}`
      : `${manager} ${option} ${shell.quote(folder)} run ${name}`,
  );
}

function checkCommand(manager: string, root: Manifest, packages: Package[], shell: ShellSyntax): string | null {
  const run = (name: string): string[] =>
    scriptOf(root, name) ? [scriptCommand(manager, name, shell)] : inEveryPackage(manager, name, packages, shell);
  return rootCheck(manager, root, shell) ?? (run('test').join('\n') || OTHER_CHECKS.flatMap(run).join('\n') || null);
}

const serverOf = (manifest: Manifest): string | undefined =>
  ['dev', 'develop', 'serve', 'start'].find(
    (name) => scriptOf(manifest, name) && !ONLY_BUILDS.test(scriptOf(manifest, name)),
  );

function servers(manager: string, root: Manifest, packages: Package[], shell: ShellSyntax): RunCommand[] {
  function command(manifest: Manifest, name: string, offset: number): string {
    if (takesPortFlag(manifest.scripts[name]))
      return scriptCommand(manager, name, shell, `--port ${shell.port(offset)}`);
    return shell.withPort(scriptCommand(manager, name, shell), offset);
  }

  const own = serverOf(root);
  const inPackages = packages.flatMap((each) => {
    const name = serverOf(each);
    return name ? { each, name, isPage: takesPortFlag(each.scripts[name]) } : [];
  });
  if (own && (inPackages.length === 0 || !DELEGATES.test(scriptOf(root, own))))
    return [{ name: own, command: command(root, own, 0) }];
  return inPackages
    .sort((a, b) => Number(b.isPage) - Number(a.isPage))
    .slice(0, MAX_SERVERS)
    .map(({ each, name }, offset) => ({
      name: basename(each.folder),
      command: shell.inFolder(each.folder, command(each, name, offset)),
    }));
}

/** npm, pnpm, Yarn and Bun, with their workspaces. */
export const javascript: Tool = async (files, shell) => {
  const source = files.find('package.json');
  if (!source) return null;
  const root = parseManifest(await files.read(source));
  const manager = packageManagerOf(root, files.find);
  const packages = await readPackages(files.folder);
  const needsInstall = packages.length > 0 || Object.keys({ ...root.dependencies, ...root.devDependencies }).length > 0;
  return {
    source,
    install: needsInstall ? await installCommand(manager, files) : null,
    installsInto: 'node_modules',
    check: checkCommand(manager, root, packages, shell),
    servers: servers(manager, root, packages, shell),
    startsOthers: packages.length === 0 && STARTS_OTHERS.test(scriptOf(root, serverOf(root) ?? '')),
  };
};
