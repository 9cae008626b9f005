import type { Terminal } from '@xterm/xterm';
import type { ScreenEvent } from '../../../shared/api/terminals.ts';
import { ACKNOWLEDGE_BYTES } from '../../../shared/terminal/emulation.ts';
import type { Computer } from '../../app/client/computer.ts';

function fromBase64(base64: string): Uint8Array {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** Draws what the core's screen does, until the function it returns is called. `onConnect` hears of each connection. */
export function followScreen(computer: Computer, id: string, xterm: Terminal, onConnect: () => void): () => void {
  const viewer = crypto.randomUUID();
  let drawn = 0;

  function acknowledge(): void {
    // A hidden page's timers crawl. Saying nothing has the core go on without it, and send the screen later.
    if (drawn < ACKNOWLEDGE_BYTES || document.hidden) return;
    // After a lost connection the screen is sent again.
    computer.call('terminals.acknowledge', { id, viewer, bytes: drawn }).catch(() => {});
    drawn = 0;
  }

  // xterm.js takes in text a little later, so each other step waits its turn in the same queue.
  function draw(event: ScreenEvent): void {
    if (event.type === 'output') {
      const bytes = fromBase64(event.base64);
      xterm.write(bytes, () => {
        drawn += bytes.length;
        acknowledge();
      });
      return;
    }
    xterm.write('', () => {
      if (event.type === 'clear') return xterm.clear();
      if (event.type === 'screen') xterm.reset();
      xterm.resize(event.size.cols, event.size.rows);
    });
    if (event.type === 'screen') xterm.write(event.text);
  }

  document.addEventListener('visibilitychange', acknowledge);
  const end = computer.subscribe('terminalScreen', { id, viewer }, { state: onConnect, event: draw });
  return () => {
    document.removeEventListener('visibilitychange', acknowledge);
    end();
  };
}
