import { execa } from 'execa';
import { createRepository } from './repositories.ts';
import type { Sandbox } from './sandbox.ts';

export type RunCommand = (...args: string[]) => Promise<string>;

/** An installed `crystalctl`, given as its program and first arguments. It throws when a command fails. */
export const installedCommand =
  ({ root, env }: Sandbox, [program = '', ...first]: string[]): RunCommand =>
  async (...args) =>
    (await execa(program, [...first, ...args], { cwd: root, env, extendEnv: false, stdin: 'ignore' })).stdout;

/** Has the real Claude add `note.txt` in a session named `note`, and gives that session's diff. */
export async function runMainJob(sandbox: Sandbox, crystalctl: RunCommand): Promise<string> {
  const { path } = createRepository(sandbox);
  await crystalctl('project', 'add', path);
  await crystalctl(
    'new',
    '[[write note.txt installed]]',
    '--project',
    path,
    '--name',
    'note',
    '--permission',
    'ignore',
    '--wait',
  );
  return crystalctl('diff', 'note');
}
