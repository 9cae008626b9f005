import type { WebContents } from 'electron';
import type { ElectronApi } from './electron-api.ts';
import { isPage } from './page-scheme.ts';

const outsideSchemes = new Set(['http:', 'https:', 'mailto:']);
const frameSchemes = new Set(['http:', 'https:', 'about:', 'blob:', 'data:']);

/** The window only ever shows Crystal's page. Agents write the links, so only harmless kinds go to the system. */
export function keepOnPage({ shell }: ElectronApi, contents: WebContents, pageUrl: string): void {
  function openOutside(link: string): void {
    const url = URL.parse(link);
    if (url && outsideSchemes.has(url.protocol)) void shell.openExternal(url.href);
  }
  contents.setWindowOpenHandler(({ url }) => {
    openOutside(url);
    return { action: 'deny' };
  });
  contents.on('will-navigate', (event) => {
    if (isPage(event.url, pageUrl)) return;
    event.preventDefault();
    openOutside(event.url);
  });
}

/** A previewed page and its own frames show the web: never Crystal's page, a file, or a link for another program. */
export function confineFrames(contents: WebContents, pageUrl: string): void {
  const { origin: own } = new URL(pageUrl);
  function check(event: { url: string; isMainFrame: boolean; preventDefault(): void }): void {
    if (event.isMainFrame) return;
    const url = URL.parse(event.url);
    // Only the development server's page has an origin that is not "null".
    if (!url || !frameSchemes.has(url.protocol) || (own !== 'null' && url.origin === own)) event.preventDefault();
  }
  contents.on('will-frame-navigate', check);
  contents.on('will-redirect', check);
}

/** Electron grants every permission unless both handlers say otherwise. The page only needs its Copy buttons. */
export function denyPermissions({ session: { defaultSession } }: ElectronApi, pageUrl: string): void {
  const allowed = (permission: string, url: string | undefined): boolean =>
    permission === 'clipboard-sanitized-write' && isPage(url, pageUrl);
  defaultSession.setPermissionRequestHandler((_contents, permission, answer, { requestingUrl }) =>
    answer(allowed(permission, requestingUrl)),
  );
  defaultSession.setPermissionCheckHandler((_contents, permission, _origin, { requestingUrl }) =>
    allowed(permission, requestingUrl),
  );
}
