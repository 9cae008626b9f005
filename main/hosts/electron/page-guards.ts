import type { WebContents } from 'electron';
import type { ElectronApi } from './electron-api.ts';
import { isPage } from './page-scheme.ts';

const outsideSchemes = new Set(['http:', 'https:', 'mailto:']);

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
