// npm runs this before packing, which is also how it installs from a git URL.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { refillGlobalFolder, takeBackGlobalFolder } from './bootstrap/global-git.js';
import { run } from './bootstrap/run.js';

const root = fileURLToPath(new URL('..', import.meta.url));

const folder = takeBackGlobalFolder(root, process.env);
const code = await run(process.execPath, [join(root, 'scripts', 'bootstrap.js'), 'scripts/build.ts', '--if-stale']);
process.exitCode = code === 0 && folder && !(await refillGlobalFolder(root, folder)) ? 1 : code;
