import { EventEmitter } from 'node:events';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import type { BrowserWindowConstructorOptions } from 'electron';

/** Emits an event that listeners may cancel, and says whether none did. */
export function emitCancellable(emitter: EventEmitter, name: string, fields: object = {}): boolean {
  let allowed = true;
  const preventDefault = (): void => {
    allowed = false;
  };
  emitter.emit(name, { ...fields, preventDefault });
  return allowed;
}

/** Like `MessagePortMain`: it wraps each message in an event, and holds them all until `start`. */
function mainPort(port: MessagePort): EventEmitter {
  const emitter = new EventEmitter();
  port.on('close', () => emitter.emit('close'));
  return Object.assign(emitter, {
    start: () => port.on('message', (data) => emitter.emit('message', { data })),
    postMessage: (message: unknown) => port.postMessage(message),
    close: () => port.close(),
  });
}

class WebContents extends EventEmitter {
  readonly ipc = new EventEmitter();
  /** What the page's `ipcRenderer` hears. */
  readonly toPage = new EventEmitter();
  readonly mainFrame = { url: '' };
  loading = false;
  reloads = 0;
  openWindow = (_details: { url: string }): { action: string } => ({ action: 'allow' });

  setWindowOpenHandler(handler: WebContents['openWindow']): void {
    this.openWindow = handler;
  }

  isLoadingMainFrame(): boolean {
    return this.loading;
  }

  reload(): void {
    this.reloads++;
  }

  /** A page that is still loading has no listener yet. */
  send(name: string, ...args: unknown[]): void {
    if (!this.loading) this.toPage.emit(name, { sender: 'ipcRenderer' }, ...structuredClone(args));
  }

  /** The page's `ipcRenderer.postMessage`. */
  receivePort(name: string, port: MessagePort, senderFrame: { url: string } | null = this.mainFrame): void {
    this.ipc.emit(name, { senderFrame, ports: [mainPort(port)] });
  }

  /** Gives the page's end of a new port that a frame has posted. */
  postPort(name: string, senderFrame?: { url: string } | null): MessagePort {
    const { port1, port2 } = new MessageChannel();
    this.receivePort(name, port2, senderFrame);
    return port1;
  }
}

export class WindowDouble extends EventEmitter {
  readonly options: BrowserWindowConstructorOptions;
  readonly webContents = new WebContents();
  overlay: { icon: object | null; description: string } | null = null;
  minimized = false;
  destroyed = false;

  constructor(options: BrowserWindowConstructorOptions) {
    super();
    this.options = options;
  }

  #alive(): void {
    if (this.destroyed) throw new TypeError('Object has been destroyed');
  }

  async loadURL(url: string): Promise<void> {
    this.#alive();
    this.webContents.mainFrame.url = url;
    this.webContents.loading = true;
    await new Promise(setImmediate);
    this.webContents.loading = false;
    this.webContents.emit('did-stop-loading');
  }

  isDestroyed(): boolean {
    return this.destroyed;
  }

  isMinimized(): boolean {
    this.#alive();
    return this.minimized;
  }

  setOverlayIcon(icon: object | null, description: string): void {
    this.#alive();
    this.overlay = { icon, description };
  }

  restore(): void {
    this.minimized = false;
  }

  show(): void {
    this.#alive();
  }

  close(): void {
    this.#alive();
    if (emitCancellable(this, 'close')) this.destroy();
  }

  destroy(): void {
    this.destroyed = true;
    this.webContents.emit('destroyed');
    this.emit('closed');
  }
}
