import { spawn } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { crystalctlScript, follow } from '../testing/crystalctl.ts';

const asOldNode = ['--import', 'data:text/javascript,Object.defineProperty(process.versions,"napi",{value:"9"})'];
let root;

function write(name, text) {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  writeFileSync(join(root, name), text, { mode: 0o755 });
}
const run = (flags, ...args) =>
  follow(spawn(process.execPath, [...flags, join(root, 'bin/crystalctl.js'), ...args])).ended;

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'crystal-'));
  write('package.json', '{"type":"module"}');
  cpSync(dirname(crystalctlScript), join(root, 'bin'), { recursive: true });
});
afterEach(() => rmSync(root, { recursive: true }));

test('says that the build is missing, as JSON when asked', async () => {
  const { code, stdout } = await run([], 'list', '--json');
  expect([code, JSON.parse(stdout).error.code]).toEqual([1, 'not_built']);
  expect(await run([], 'new', '--', '--json')).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('npm run build'),
  });
});

test('says what to install on an old Node', async () => {
  const { code, stdout } = await run(asOldNode, '--json', 'list');
  expect(code).toBe(1);
  expect(JSON.parse(stdout).error).toEqual({
    code: 'node_too_old',
    message: expect.stringContaining('Install Node 24'),
  });
});

test('on an old Node, gets a newer one if installing did not', async () => {
  write(
    'scripts/bootstrap/node.js',
    'export const currentNode = async (folder) => (console.log(folder), process.execPath);',
  );
  write('out/main/crystalctl.js', 'console.log("ran");');
  expect((await run(asOldNode, 'list')).stdout).toMatch(/\.cache.node\nran\n$/);
});

test('on an old Node, runs again with the one fetched for this checkout', async () => {
  write('.cache/node/bin/node', `#!/bin/sh\nexec "${process.execPath}" "$@"\n`);
  write('out/main/crystalctl.js', 'console.log(JSON.stringify(process.argv.slice(2))); process.exitCode = 3;');
  expect(await run(asOldNode, 'new', 'a "b" $(c)')).toMatchObject({ code: 3, stdout: '["new","a \\"b\\" $(c)"]\n' });
});
