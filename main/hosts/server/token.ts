import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { chmod, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Home } from '../../home/paths.ts';

export const randomSecret = (): string => randomBytes(32).toString('base64url');

/** The home keeps its token across restarts, so that open pages reconnect. A missing or damaged one is replaced. */
export async function loadToken({ sockets }: Home): Promise<string> {
  const path = join(sockets, 'server.token');
  let token = (await readFile(path, 'utf8').catch(() => '')).trim();
  if (!/^[\w-]{43}$/.test(token)) {
    token = randomSecret();
    await writeFile(path, token, { mode: 0o600 });
  }
  await chmod(path, 0o600);
  return token;
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

export const isToken = (offered: string, token: string): boolean => timingSafeEqual(digest(offered), digest(token));
