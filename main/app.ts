import type { ownerApi } from '../shared/api/owner.ts';
import type { Channel } from '../shared/rpc/wire.ts';
import type { Handlers } from './api/handlers.ts';
import type { Log } from './home/log.ts';
import type { Home } from './home/paths.ts';
import type { Platform } from './platform.ts';

export interface AppOptions {
  /** Already created and locked by the host. */
  home: Home;
  env: NodeJS.ProcessEnv;
  platform: Platform;
  owner: Handlers<typeof ownerApi>;
}

export interface App {
  log: Log;
  /** Serves the API on a channel until it closes. `sessionId` names the session that the client runs inside. */
  connect(channel: Channel, sessionId: string | null): void;
  /** Sessions with a turn or its set-up under way. */
  runningTurns(): number;
  /** Calls back whenever that number changes. Returns the function that stops listening. */
  onRunningTurns(listener: (count: number) => void): () => void;
  /** Notes in `app_opens` that the user opened a window. */
  recordOpen(): Promise<void>;
  /** Stops every turn and process, stores what they left, and closes the database. */
  close(): Promise<void>;
}

/** Throws a `Refusal` when the home cannot be opened. */
export declare function startApp(options: AppOptions): Promise<App>;
