import { readFile, realpath } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { lookup } from 'mrmime';

const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self'",
  "connect-src 'self'",
  "worker-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** Both hosts send these, so that a page that works in a browser works in Electron. */
const securityHeaders = {
  'Content-Security-Policy': policy,
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
};

export interface PageReply {
  status: number;
  headers: Record<string, string>;
  body: Buffer<ArrayBuffer> | string;
}

export const textReply = (status: number, body: string, headers: Record<string, string> = {}): PageReply => ({
  status,
  headers: { ...securityHeaders, 'Content-Type': 'text/plain; charset=utf-8', 'Cache-Control': 'no-store', ...headers },
  body,
});

/** The file of the built page that a URL's path names. Neither `..` nor a link leads out of `folder`. */
export async function readPageFile(folder: string, pathname: string): Promise<PageReply> {
  const notFound = textReply(404, 'Not found.');
  try {
    const name = pathname === '/' ? 'index.html' : decodeURIComponent(pathname);
    const root = await realpath(folder);
    const file = await realpath(join(root, name));
    if (!file.startsWith(root + sep)) return notFound;
    // The build puts a hash of their contents in the names of assets.
    const lasting = file.startsWith(join(root, 'assets', sep));
    const headers = {
      ...securityHeaders,
      'Content-Type': lookup(file) ?? 'application/octet-stream',
      'Cache-Control': lasting ? 'max-age=31536000, immutable' : 'no-cache',
    };
    return { status: 200, headers, body: await readFile(file) };
  } catch {
    return notFound;
  }
}
