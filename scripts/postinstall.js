// On a Node too old for Crystal, gets a newer one now: whoever runs it later may not be able to write here.
import { fileURLToPath } from 'node:url';
import { currentNode } from './bootstrap/node.js';

// A failure is left for `crystalctl` to report, which tries again and may by then have a newer Node.
if (Number(process.versions.napi) < 10) {
  currentNode(fileURLToPath(new URL('../.cache/node', import.meta.url))).catch((error) => console.error(error.message));
}
