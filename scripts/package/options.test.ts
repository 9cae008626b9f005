import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getConfig, validateConfiguration } from 'app-builder-lib/out/util/config/config.js';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { APP_ID } from '../../main/hosts/electron/notifications.ts';
import { findProgram } from '../../main/processes/find-program.ts';
import { linkScheme } from '../../shared/session-link.ts';
import { root } from '../test/tools.ts';
import { builderArguments, macNativePackages } from './options.ts';

const readJson = (name) => JSON.parse(readFileSync(join(root, name), 'utf8'));

test('electron-builder.yml fits electron-builder’s schema, and names the app as the code does', async () => {
  const config = await getConfig(root, null, null);
  const validate = (value) => validateConfiguration(value, { isEnabled: false });
  await validate(config);
  await expect(validate({ ...config, mac: { ...config.mac, hardened: true } })).rejects.toThrow(/mac/);
  expect(config).toMatchObject({ appId: APP_ID, publish: null, protocols: { schemes: [linkScheme] } });
  expect(readJson('package.json').desktopName).toBe(`${APP_ID}.desktop`);
});

test('the workflow passes actionlint', async ({ skip }) => {
  const actionlint = await findProgram('actionlint', { PATH: process.env.PATH });
  skip(!actionlint, 'actionlint is not installed');
  const { all, exitCode } = await execa(actionlint, ['.github/workflows/ci.yml'], {
    cwd: root,
    all: true,
    reject: false,
  });
  expect([all, exitCode]).toEqual(['', 0]);
});

test('with no repository there is no feed and no deb, and with no key a Mac app is signed ad hoc', () => {
  expect(builderArguments({}, 'linux', [])).toEqual(['--publish=never', '--linux', 'AppImage']);
  expect(builderArguments({}, 'darwin', ['--dir'])).toEqual(['--publish=never', '-c.mac.identity=-', '--dir']);
  expect(builderArguments({ CSC_LINK: 'key' }, 'darwin', [])).toEqual(['--publish=never']);
  expect(builderArguments({ GITHUB_REPOSITORY: 'a/b' }, 'linux', [])).not.toContain('AppImage');
  expect(() => builderArguments({ GITHUB_REPOSITORY: 'https://host/a/b' }, 'linux', [])).toThrow('owner/name');
});

test('a Mac build gets each native package for both processors, and no copy of Claude Code', () => {
  const names = macNativePackages(readJson('package-lock.json')).map((spec) => spec.replace(/@[\d.]+$/, ''));
  expect(names).toEqual(
    ['@koromix/koffi', '@napi-rs/keyring', '@parcel/watcher'].flatMap((name) => [
      `${name}-darwin-arm64`,
      `${name}-darwin-x64`,
    ]),
  );
});
