import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import lock from '../../package-lock.json';
import agentsLock from '../../testing/agents/package-lock.json';
import { createSandbox } from '../../testing/sandbox.ts';
import { isInstalled } from './dependencies.js';

test('dependencies are stale when one that this system needs is missing or of another version', async () => {
  const { root, dispose } = await createSandbox();
  onTestFinished(dispose);
  const plain = { 'node_modules/plain': { version: '2.0.0' } };
  const native = { 'node_modules/native': { version: '1.0.0', optional: true, os: [process.platform] } };
  const foreign = { 'node_modules/foreign': { version: '1.0.0', optional: true, os: ['another'] } };
  writeFileSync(
    join(root, 'package-lock.json'),
    JSON.stringify({ packages: { '': {}, ...plain, ...native, ...foreign } }),
  );
  function install(packages) {
    for (const path of Object.keys(packages)) mkdirSync(join(root, path), { recursive: true });
    writeFileSync(join(root, 'node_modules/.package-lock.json'), JSON.stringify({ packages }));
    return isInstalled(root);
  }

  expect(isInstalled(root)).toBe(false);
  expect(install(plain)).toBe(false);
  expect(install({ ...native, 'node_modules/plain': { version: '1.0.0' } })).toBe(false);
  expect(install({ ...plain, ...native })).toBe(true);
  rmSync(join(root, 'node_modules/plain'), { recursive: true });
  expect(isInstalled(root)).toBe(false);
});

test('the lockfiles name no registry, so that they install from any', () => {
  const packages = [lock, agentsLock].flatMap(({ packages }) => Object.entries(packages));
  expect(packages.filter(([, entry]) => 'resolved' in entry)).toEqual([]);
});
