import type { Bridge } from '../../../shared/bridge.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { Channel } from '../../../shared/rpc/wire.ts';

/** Opens a channel, and calls `refused` if the other end turns it away for good. */
export type Dial = (refused: () => void) => Promise<Channel>;

const tokenKey = 'crystal.token';
const wrongTokenCode = 4401;

/** Present only in the desktop app. */
export const bridge = (window as { crystal?: Bridge }).crystal;

/** Moves the token out of the address, where it would be copied and kept in history. */
export function takeToken(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return false;
  localStorage.setItem(tokenKey, token);
  history.replaceState(null, '', location.pathname);
  return true;
}

const dialSocket: Dial = (refused) =>
  new Promise((resolve, reject) => {
    const fail = (): void => reject(new Refusal('disconnected', 'Crystal cannot be reached.'));
    const token = localStorage.getItem(tokenKey);
    if (!token) {
      refused();
      return fail();
    }
    const socket = new WebSocket(`${location.origin.replace(/^http/, 'ws')}/api`);
    socket.addEventListener('close', ({ code }) => {
      if (code === wrongTokenCode) refused();
      fail();
    });
    socket.addEventListener('open', () => {
      socket.send(token);
      resolve({
        send: (message) => socket.send(message),
        onMessage: (listener) => socket.addEventListener('message', ({ data }) => listener(data)),
        onClose: (listener) => socket.addEventListener('close', () => listener()),
        close: () => socket.close(),
      });
    });
  });

/** The desktop app's channel lasts as long as the page, so it never closes. */
export const dial: Dial = async (refused) =>
  bridge ? { send: bridge.send, onMessage: bridge.onMessage, onClose() {}, close() {} } : dialSocket(refused);
