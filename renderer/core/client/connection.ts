import { createStore, type StoreApi } from 'zustand/vanilla';
import { AppError } from '../../../shared/errors.ts';
import { createClient } from '../../../shared/rpc/client.ts';
import type { Calling } from '../../../shared/rpc/relay.ts';
import { backoffMs } from '../../../shared/util/backoff.ts';
import type { OpenChannel } from './channels.ts';
import { paintingFirst } from './paint-first.ts';
import { reconnectingClient } from './reconnecting-client.ts';

type Status = 'connecting' | 'connected' | 'disconnected' | 'refused';

/** A client that reconnects after a disconnection, and then renews every subscription. */
export interface Connection extends Calling {
  status: StoreApi<Status>;
  /** The page is on a paired device, which has fewer rights and keeps its view and drafts to itself. */
  isDevice?: true;
  /** Reconnects now, without waiting for the backoff. */
  retry(): void;
}

const RECONNECT_BACKOFF = { firstMs: 250, maxMs: 4000 };

export function createConnection(openChannel: OpenChannel): Connection {
  const status = createStore<Status>(() => 'connecting');
  const { setClient, ...calling } = reconnectingClient(
    () => new AppError('disconnected', 'Crystal is not connected. Try again once it is back.'),
  );
  let retries = 0;
  let timer: ReturnType<typeof setTimeout> | null = null;

  function retry(): void {
    if (timer === null) return;
    clearTimeout(timer);
    timer = null;
    void connect();
  }

  function lost(why: 'disconnected' | 'refused'): void {
    setClient(null);
    status.setState(why);
    timer = setTimeout(retry, backoffMs(retries++, RECONNECT_BACKOFF));
  }

  async function connect(): Promise<void> {
    const channel = await openChannel().catch(() => undefined);
    // Retry even after a refusal: the Crystal that gave this page its key may come back on the port.
    if (!channel) return lost(channel === null ? 'refused' : 'disconnected');
    channel.onClose(() => lost('disconnected'));
    const candidate = createClient(paintingFirst(channel));
    try {
      // The channel counts as connected only once the core has answered a call.
      await candidate.call('owner.status', {});
    } catch {
      return channel.close();
    }
    retries = 0;
    setClient(candidate);
    status.setState('connected');
  }
  void connect();

  return { ...calling, status, retry };
}
