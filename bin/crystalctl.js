#!/usr/bin/env node
// This file must run on Nodes too old for the rest, so it uses no `?.` or `??`. It is CommonJS, which starts faster.
const { existsSync, realpathSync } = require('node:fs');
const { join } = require('node:path');

const root = join(__dirname, '..');
const inProject = (path) => join(root, path);
const args = process.argv.slice(2);

function fail(code, message) {
  const end = args.indexOf('--');
  const json = (end === -1 ? args : args.slice(0, end)).includes('--json');
  if (json) console.log(JSON.stringify({ error: { code, message } }));
  else console.error(`crystalctl: ${message}`);
  process.exitCode = 1;
}

function refuseOldNode() {
  fail(
    'node_too_old',
    `Crystal needs Node 22.14 or newer, and this is ${process.version}. It could not get one of its own into ${root}. ` +
      'Install Node 24 from https://nodejs.org.',
  );
}

function runWith(node) {
  const child = require('node:child_process').spawn(node, [__filename, ...args], {
    stdio: 'inherit',
  });
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  for (const signal of signals) process.on(signal, () => child.kill(signal));
  child.on('error', refuseOldNode);
  child.on('exit', (code, signal) => {
    for (const name of signals) process.removeAllListeners(name);
    if (signal) process.kill(process.pid, signal);
    else process.exitCode = code;
  });
}

const built = inProject('out/main/crystalctl.js');

// better-sqlite3 crashes without Node-API 10, which came with Node 22.14. No other library needs a newer Node.
if (Number(process.versions.napi) < 10) {
  const fetched = inProject(`.cache/node/bin/node${process.platform === 'win32' ? '.exe' : ''}`);
  if (!existsSync(fetched)) {
    // Installing does this, unless npm was told to run no scripts.
    import('../scripts/bootstrap/node.js')
      .then(({ currentNode }) => currentNode(inProject('.cache/node')))
      .then(runWith, refuseOldNode);
  } else if (realpathSync(fetched) !== realpathSync(process.execPath)) runWith(fetched);
  else refuseOldNode();
} else if (existsSync(built)) {
  // Kept beside the code, so that only who can change that can change it, and each build clears it.
  require('node:module').enableCompileCache(inProject('out/main/compiled'));
  try {
    require(built);
  } catch (error) {
    fail('not_built', `Crystal could not be loaded (${error.message}). Run "npm run build" in ${root}.`);
  }
} else {
  fail('not_built', `Crystal has not been built. Run "npm run build" in ${root}.`);
}
