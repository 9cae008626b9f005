import { randomUUID } from 'node:crypto';
import xterm, { type Terminal } from '@xterm/headless';
import type { ScreenEvent, TerminalTab } from '../shared/api/terminals.ts';
import type { Client } from '../shared/rpc/client.ts';
import { emulation, ignoreHugeCounts } from '../shared/terminal/emulation.ts';

/** Stands where a window does: it draws one terminal, and acknowledges what it has drawn. */
export class Viewer {
  readonly id: string;
  readonly emulator: Terminal = new xterm.Terminal(emulation);
  /** How many whole screens it was sent, and how many bytes of output. */
  readonly received = { screens: 0, bytes: 0 };
  readonly leave: () => void;
  readonly #client: Client;
  readonly #viewer = randomUUID();
  readonly #listeners = new Set<() => void>();
  #stalled = false;
  #unacknowledged = 0;

  constructor(client: Client, id: string) {
    this.id = id;
    this.#client = client;
    ignoreHugeCounts(this.emulator.parser);
    const subscriber = { state: () => {}, event: (event: ScreenEvent) => this.#draw(event) };
    this.leave = client.subscribe('terminalScreen', { id, viewer: this.#viewer }, subscriber);
  }

  /** All its lines, or the last few, with those that were wrapped joined. */
  text(rows = Number.POSITIVE_INFINITY): string {
    const buffer = this.emulator.buffer.active;
    let text = '';
    for (let row = Math.max(0, buffer.length - rows); row < buffer.length; row++) {
      const line = buffer.getLine(row);
      text += (line?.isWrapped ? '' : '\n') + line?.translateToString(true);
    }
    return text.replace(/ +$/gm, '').trim();
  }

  async type(text: string): Promise<void> {
    await this.#client.call('terminals.write', { id: this.id, text });
  }

  /** Resolves once the last rows match, and fails with them if they do not in time. */
  shows(pattern: RegExp, { withinMs = 60_000, rows = 100 } = {}): Promise<RegExpExecArray> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`No ${pattern} in:\n${this.text(100)}`)), withinMs);
      const look = (): void => {
        const match = pattern.exec(this.text(Math.max(rows, this.emulator.rows)));
        if (!match) return;
        clearTimeout(timer);
        this.#listeners.delete(look);
        resolve(match);
      };
      this.#listeners.add(look);
      look();
    });
  }

  /** Runs a command of the shell, and gives what it printed. */
  async run(command: string): Promise<string> {
    const mark = randomUUID().slice(0, 8);
    await this.type(`echo "<"${mark}; ${command}; echo ${mark}">"\r`);
    return (await this.shows(new RegExp(`<${mark}\\n(.*?)${mark}>`, 's')))[1]?.trim() ?? '';
  }

  /** While it is stalled it acknowledges nothing, like a page that hangs. */
  stall(stalled: boolean): void {
    this.#stalled = stalled;
    this.#acknowledge();
  }

  #acknowledge(): void {
    if (this.#stalled || this.#unacknowledged === 0) return;
    const progress = { id: this.id, viewer: this.#viewer, bytes: this.#unacknowledged };
    this.#client.call('terminals.acknowledge', progress).catch(() => {});
    this.#unacknowledged = 0;
  }

  #draw(event: ScreenEvent): void {
    if (event.type !== 'output') this.emulator.write('', () => this.#prepare(event));
    if (event.type === 'screen') this.received.screens++;
    const output = Buffer.from(event.type === 'output' ? event.base64 : '', 'base64');
    this.received.bytes += output.length;
    this.emulator.write(event.type === 'screen' ? event.text : output, () => {
      this.#unacknowledged += output.length;
      this.#acknowledge();
      for (const listener of this.#listeners) listener();
    });
  }

  #prepare(event: Exclude<ScreenEvent, { type: 'output' }>): void {
    if (event.type === 'screen') this.emulator.reset();
    if (event.type === 'clear') this.emulator.clear();
    else this.emulator.resize(event.size.cols, event.size.rows);
  }
}

export function tabsOf(client: Client, sessionId: string): Promise<TerminalTab[]> {
  const { promise, resolve: state, reject: refused } = Promise.withResolvers<TerminalTab[]>();
  return promise.finally(client.subscribe('terminalTabs', { sessionId }, { state, refused, event: () => {} }));
}

/** A new shell, at its prompt. */
export async function openShell(client: Client, sessionId: string): Promise<Viewer> {
  const { id } = await client.call('terminals.open', { sessionId, size: { cols: 120, rows: 24 } });
  const viewer = new Viewer(client, id);
  await viewer.shows(/[$#]$/);
  return viewer;
}
