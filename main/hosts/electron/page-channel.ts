import type { MessagePortMain, WebContents } from 'electron';
import { limits } from '../../../shared/limits.ts';
import type { Channel } from '../../../shared/rpc/wire.ts';
import { connectIpc } from './ipc-names.ts';
import { isPage } from './page-scheme.ts';

function channelOf(port: MessagePortMain): Channel {
  const closed = Promise.withResolvers<void>();
  let open = true;
  function close(): void {
    if (!open) return;
    open = false;
    port.close();
    closed.resolve();
  }
  port.on('close', close);
  return {
    send(message) {
      if (open) port.postMessage(message);
    },
    onMessage(listener) {
      // IPC carries any cloneable value. What the text says is checked by the core.
      port.on('message', ({ data }) =>
        typeof data === 'string' && data.length <= limits.messageBytes ? listener(data) : close(),
      );
      port.start();
    },
    onClose: (listener) => void closed.promise.then(listener),
    close,
  };
}

/** Gives each load of the page a channel, and ends the one before. No other frame or address gets one. */
export function acceptPage(contents: WebContents, pageUrl: string, connect: (channel: Channel) => void): void {
  let current: Channel | undefined;
  contents.ipc.on(connectIpc, ({ senderFrame, ports: [port] }) => {
    // The frame is null when it has gone since it sent this.
    if (!port || senderFrame !== contents.mainFrame || !isPage(senderFrame.url, pageUrl)) return port?.close();
    current?.close();
    current = channelOf(port);
    connect(current);
  });
  contents.once('destroyed', () => current?.close());
}
