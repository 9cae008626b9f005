import type { BrowserWindow } from 'electron';
import type { Startup } from '../../app/startup.ts';
import type { Dialogs } from './dialogs.ts';

/** Until the app is up, the window shows the page's starting screen, whose text is its address's fragment. */
export function windowStartup(window: BrowserWindow, pageUrl: string, dialogs: Dialogs): Startup & { done(): void } {
  let showing: BrowserWindow | null = window;
  const done = (): void => {
    showing = null;
  };
  window.once('closed', done);
  return {
    done,
    // A load that the next one overtakes is rejected.
    progress: (text) => void showing?.loadURL(`${pageUrl}?starting#${encodeURIComponent(text)}`).catch(() => {}),
    waitForEarlierApp: dialogs.waitForEarlierApp,
    offerRestore: dialogs.offerRestore,
  };
}
