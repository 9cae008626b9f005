import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt, npm, SetupError } from './run.js';

const MAJOR = 24;
const windows = process.platform === 'win32';
const BINARY = join('bin', windows ? 'node.exe' : 'node');

const isCurrent = (version) => Number.parseInt(version, 10) >= MAJOR;
const works = (node) => isCurrent(spawnSync(node, ['-p', 'process.versions.node'], { encoding: 'utf8' }).stdout);
const remove = (folder) => rmSync(folder, { recursive: true, force: true });

async function fromMicromamba(folder) {
  // On Windows conda lays a prefix out differently, and npm's package serves as well.
  if (windows) return;
  const options = ['--yes', '--quiet', '--prefix', folder, '--override-channels', '--channel', 'conda-forge'];
  await attempt('micromamba', ['create', ...options, `nodejs=${MAJOR}`]);
}

async function fromNpm(folder) {
  const cwd = join(folder, 'download');
  mkdirSync(cwd, { recursive: true });
  const manifest = { private: true, dependencies: { node: `${MAJOR}` }, allowScripts: { node: true } };
  writeFileSync(join(cwd, 'package.json'), JSON.stringify(manifest));
  // The package's install script is what fetches the binary for this system.
  await npm(['install', '--ignore-scripts=false'], { cwd });
  const fetched = join(cwd, 'node_modules', 'node', BINARY);
  if (existsSync(fetched)) {
    mkdirSync(dirname(join(folder, BINARY)));
    renameSync(fetched, join(folder, BINARY));
  }
  remove(cwd);
}

/** The path of a Node that is new enough: this one, or one that is kept in `folder`. */
export async function currentNode(folder) {
  if (isCurrent(process.versions.node)) return process.execPath;
  const node = join(folder, BINARY);
  if (works(node)) return node;

  console.error(
    `Crystal needs Node ${MAJOR}, and this is ${process.version}. Getting one for Crystal alone, in ${folder}`,
  );
  for (const install of [fromMicromamba, fromNpm]) {
    remove(folder);
    await install(folder);
    if (works(node)) return node;
  }
  remove(folder);
  throw new SetupError(
    `Neither micromamba nor npm could get Node ${MAJOR}. Install Node ${MAJOR} or newer from https://nodejs.org ` +
      `(with nvm: "nvm install ${MAJOR}"), then run the command again.`,
  );
}
