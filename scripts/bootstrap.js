// Every npm script starts here: `node scripts/bootstrap.js SCRIPT [ARGUMENTS]` gets a current Node and the
// dependencies, then runs the script. It is plain JavaScript, because it must run on an old Node with nothing installed.
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installDependencies } from './bootstrap/dependencies.js';
import { currentNode } from './bootstrap/node.js';
import { endWithParent, run, SetupError } from './bootstrap/run.js';

const root = dirname(dirname(fileURLToPath(import.meta.url)));

async function main(args) {
  if (process.env.npm_lifecycle_event) endWithParent();
  const withAgents = args[0] === '--agents';
  const [script, ...rest] = args.slice(withAgents ? 1 : 0);
  const node = await currentNode(join(root, '.cache', 'node'));
  if (node !== process.execPath) {
    // Named, so that Crystal can keep this Node from the user's agents and scripts.
    process.env.CRYSTAL_NODE_FOLDER = dirname(node);
    process.env.PATH = [dirname(node), process.env.PATH].join(delimiter);
  }
  await installDependencies(root, node);
  if (withAgents) await installDependencies(join(root, 'testing', 'agents'), node);
  return run(node, [join(root, script), ...rest]);
}

main(process.argv.slice(2)).then(
  (code) => process.exit(code),
  (error) => {
    console.error(error instanceof SetupError ? `\n${error.message}` : error);
    process.exit(error.exitCode || 1);
  },
);
