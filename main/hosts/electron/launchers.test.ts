import { constants, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../testing/scratch.ts';
import { launchersFor } from './launchers.ts';

test('on this system, the launcher passes its arguments and its input on', async () => {
  const userHome = scratchFolder();
  const script = join(userHome, 'é 100%.cjs');
  writeFileSync(script, 'process.stdout.write(process.argv[2] + require("fs").readFileSync(0))');
  const [{ path, text }] = launchersFor({
    system: process.platform,
    env: {},
    userHome,
    runtime: process.execPath,
    script,
  });
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: constants.S_IRUSR | constants.S_IWUSR | constants.S_IXUSR });
  expect((await execa(path, ['a b'], { input: '!' })).stdout).toBe('a b!');
});
