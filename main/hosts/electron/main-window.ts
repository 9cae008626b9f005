import { once } from 'node:events';
import type { BrowserWindow } from 'electron';
import type { MenuCommand } from '../../../shared/bridge.ts';
import type { App } from '../../app.ts';
import type { Front } from '../owner/owner.ts';
import type { ElectronApi } from './electron-api.ts';
import { commandIpc } from './ipc-names.ts';
import { addTextMenu } from './menus.ts';
import { acceptPage } from './page-channel.ts';
import { confineFrames, keepOnPage } from './page-guards.ts';

export interface WindowOptions {
  pageUrl: string;
  preload: string;
  /** On macOS the app outlives its window. Elsewhere closing it is quitting, which may need a warning first. */
  closingQuits: boolean;
}

const unloadMs = 2000;

/** Crystal's one window. It is blank, and only a parent for dialogs, until it is given the app. */
export class MainWindow implements Front {
  readonly #electron: ElectronApi;
  readonly #options: WindowOptions;
  #window: BrowserWindow | undefined;
  #app: App | undefined;
  #closing = false;

  constructor(electron: ElectronApi, options: WindowOptions) {
    this.#electron = electron;
    this.#options = options;
  }

  /** Brings the window forward, making it if there is none. */
  reveal(): BrowserWindow {
    const window = this.#window ?? this.#create();
    if (window.isMinimized()) window.restore();
    window.show();
    return window;
  }

  attach(app: App): this {
    this.#app = app;
    if (this.#window) this.#load(this.#window, app);
    return this;
  }

  async show(): Promise<null> {
    if (!this.#closing) this.reveal();
    return null;
  }

  command(command: MenuCommand): void {
    const { webContents } = this.reveal();
    const send = (): void => webContents.send(commandIpc, command);
    if (webContents.isLoading()) webContents.once('did-finish-load', send);
    else send();
  }

  /** Lets the page save its drafts, but does not wait long for one that hangs. */
  async close(): Promise<void> {
    this.#closing = true;
    const window = this.#window;
    if (!window) return;
    const closed = once(window, 'closed');
    const timer = setTimeout(() => window.destroy(), unloadMs);
    window.close();
    await closed;
    clearTimeout(timer);
  }

  #create(): BrowserWindow {
    const electron = this.#electron;
    const { pageUrl, preload, closingQuits } = this.#options;
    const window = new electron.BrowserWindow({
      title: 'Crystal',
      width: 1360,
      height: 860,
      minWidth: 900,
      minHeight: 500,
      backgroundColor: electron.nativeTheme.shouldUseDarkColors ? '#101114' : '#ffffff',
      // Electron remembers a named window's place, and fits it to the screens there are now.
      name: 'main',
      windowStatePersistence: true,
      webPreferences: { preload, sandbox: true, contextIsolation: true, nodeIntegration: false },
    });
    this.#window = window;
    window.on('close', (event) => {
      if (this.#closing || !closingQuits || !this.#app) return;
      event.preventDefault();
      electron.app.quit();
    });
    window.on('closed', () => {
      this.#window = undefined;
    });
    keepOnPage(electron, window.webContents, pageUrl);
    confineFrames(window.webContents, pageUrl);
    addTextMenu(electron, window);
    if (this.#app) this.#load(window, this.#app);
    return window;
  }

  #load(window: BrowserWindow, app: App): void {
    const { pageUrl } = this.#options;
    const { webContents } = window;
    acceptPage(webContents, pageUrl, (channel) => app.connect(channel, null));
    webContents.on('render-process-gone', (_event, details) => app.log.error(details, 'the page crashed'));
    void app.recordOpen();
    window.loadURL(pageUrl).catch((error: unknown) => app.log.error({ err: error }, 'the page did not load'));
  }
}
