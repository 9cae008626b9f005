import { join } from 'node:path';
import { execa } from 'execa';

export const root = join(import.meta.dirname, '..', '..');

/** Runs one of the project's tools, or any program on PATH, with its output shown. Gives its exit code. */
export async function runTool([program = '', ...args]: string[], env: Record<string, string> = {}): Promise<number> {
  const result = await execa(program, args, { cwd: root, env, preferLocal: true, stdio: 'inherit', reject: false });
  if (result.exitCode === undefined) console.error(result.shortMessage);
  return result.exitCode ?? 1;
}

export const succeeds = async ([program = '', ...args]: string[]): Promise<boolean> =>
  !(await execa(program, args, { stdio: 'ignore', reject: false })).failed;
