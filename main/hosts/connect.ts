import { Refusal } from '../../shared/refusal.ts';
import type { Client } from '../../shared/rpc/client.ts';
import { protocol } from '../api/handshake.ts';
import type { Startup } from '../app/startup.ts';
import { locateHome } from '../home/paths.ts';
import { findOwner, unresponsive } from './owner/find-owner.ts';

/** An owner may be taken over between starting and being connected to. */
const maxStarts = 3;

/** Connects to the owner of the home that `env` names. If it has none, starts a background one with that environment. */
export async function connectToOwner(env: NodeJS.ProcessEnv, startup: Startup = {}): Promise<Client> {
  const home = locateHome(env);
  let owner = await findOwner(home, env);
  for (let starts = 0; !owner; starts++) {
    if (starts === maxStarts) throw unresponsive(home);
    const { startBackground } = await import('./background/start-background.ts');
    await startBackground(home, env, startup);
    owner = await findOwner(home, env);
  }
  if (owner.protocol === protocol) return owner.client;

  owner.client.close();
  const advice = owner.protocol > protocol ? 'Use its own crystalctl' : 'End it with "crystalctl quit" and try again';
  throw new Refusal(
    'version_mismatch',
    `The running Crystal (${owner.version}, pid ${owner.pid}) does not speak this crystalctl's protocol. ${advice}.`,
  );
}
