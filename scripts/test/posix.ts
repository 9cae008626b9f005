import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..', '..');

/** What a test can do only on Linux and macOS, as its source shows it. */
const POSIX_ONLY = [
  // Commands for a POSIX shell: the agents', a project's scripts, and programs that are scripts.
  /\[\[run |(['"`]|\\n)\$ |#!\/|\/(usr|bin|dev)\/|['"`](ba)?sh['"`]|(build|check)Script|runCommands/,
  // Links, permissions, sockets and signals.
  /symlinkSync\((?!.*junction)|symlink\(|chmod|mode: 0o|mkfifo|\.sock\b|SIG[A-Z]{3,}|tmux/,
  // Test support that does the same.
  /\/(github\/[\w-]+|outside|processes|ssh|terminals)\.ts'/,
];

export const needsPosix = (source: string): boolean => POSIX_ONLY.some((pattern) => pattern.test(source));

/** The test files that a system cannot run. They are left out whole, and `npm test` names each. */
export function testsLeftOut(pattern: string, system = process.platform): string[] {
  if (system !== 'win32') return [];
  return globSync(pattern, { cwd: root, exclude: ['**/node_modules'] })
    .filter((file) => needsPosix(readFileSync(join(root, file), 'utf8')))
    .map((file) => file.replaceAll('\\', '/'));
}

export const unitTests = '{main,shared,renderer,scripts,testing,bench,bin}/**/*.test.{ts,tsx}';
export const specs = 'e2e/*.spec.ts';
