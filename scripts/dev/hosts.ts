import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import type { ProxyOptions } from 'vite';
import { crystalctl, type ElectronRun, exitCodeOf, runElectron } from '../start/programs.ts';

/** Starts the core, with the page coming from Vite. */
export type Host = () => ElectronRun;

export const electronHost =
  (binary: string, env: NodeJS.ProcessEnv, pageUrl: string): Host =>
  () =>
    runElectron(binary, env, [`--page-url=${pageUrl}`]);

export function browserHost(env: NodeJS.ProcessEnv, port: number, pageUrl: string): Host {
  return () => {
    const child = spawn(process.execPath, [crystalctl, 'serve', '--port', String(port)], {
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    createInterface(child.stdout).once('line', (line) =>
      console.log(`Crystal is at ${pageUrl}${new URL(JSON.parse(line).url).hash}`),
    );
    return { child, ended: exitCodeOf(child).then((code) => ({ code, whyNot: null })) };
  };
}

/** Picks the core's port, and has Vite pass the page's WebSocket on to it. */
export async function proxyToCore(): Promise<{ port: number; proxy: Record<string, ProxyOptions> }> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');

  const target = `http://127.0.0.1:${port}`;
  const configure: ProxyOptions['configure'] = (proxy) =>
    proxy.on('proxyReqWs', (forwarded, { headers }) => {
      // Only Vite's own page is vouched for. The core refuses any other origin as usual.
      if (headers.origin === `http://${headers.host}`) forwarded.setHeader('Origin', target);
    });
  return { port, proxy: { '^/api$': { target, ws: true, changeOrigin: true, configure } } };
}
