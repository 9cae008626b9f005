import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import type { Channel } from '../../../shared/rpc/wire.ts';
import { maxUnsentBytes } from '../message-size.ts';
import { isToken } from './token.ts';

const wrongToken = 4401;
const tokenMs = 10_000;
/** A stranger may not make the server hold a whole message's worth of memory. */
const maxBytesBeforeToken = 4096;

function channelOf(socket: WebSocket): Channel {
  return {
    send(message) {
      if (socket.bufferedAmount > maxUnsentBytes) socket.terminate();
      else socket.send(message);
    },
    onMessage: (listener) => void socket.on('message', (data) => listener(data.toString())),
    onClose: (listener) => void socket.on('close', listener),
    close: () => socket.terminate(),
  };
}

/** Hands the socket on as a channel if its first message is the token. `stream` is the connection beneath it. */
export function admitPage(socket: WebSocket, stream: Duplex, token: string, connect: (channel: Channel) => void): void {
  const timer = setTimeout(() => socket.terminate(), tokenMs);
  let admitted = false;
  let bytes = 0;
  // This hears each chunk after `ws` has, so a token with calls right behind it is already admitted.
  stream.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (!admitted && bytes > maxBytesBeforeToken) socket.terminate();
  });
  // `ws` closes the socket itself after an error, such as a message that is too large.
  socket.on('error', () => {});
  socket.on('close', () => clearTimeout(timer));
  socket.once('message', (offered) => {
    if (!isToken(offered.toString(), token)) return socket.close(wrongToken, 'Wrong token');
    admitted = true;
    clearTimeout(timer);
    connect(channelOf(socket));
  });
}
