import files from 'node:fs/promises';
import { createRequire } from 'node:module';

/** Electron shows an `.asar` file as a folder even when it runs as Node, as it does for the installed `crystalctl`. */
export const userFiles: typeof files = process.versions.electron
  ? createRequire(import.meta.url)('original-fs').promises
  : files;
