import { execFileSync } from 'node:child_process';
import { scratchFolder } from './scratch.ts';

/** Opens a backup as a user would, with the system's own tar. Gives the folder that holds its files. */
export function unpacked(backup: string): string {
  const folder = scratchFolder();
  execFileSync('tar', ['-xzf', backup, '-C', folder]);
  return folder;
}
