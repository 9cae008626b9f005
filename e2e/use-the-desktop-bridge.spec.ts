import { expect } from '@playwright/test';
import type { Bridge } from '../shared/bridge.ts';
import { test } from './support/fixtures.ts';

/** Stands in for Electron's preload, over a socket of its own, so that the page's side of the bridge runs anywhere. */
function installBridge(): void {
  const token = location.hash.replace('#token=', '');
  history.replaceState(null, '', '/');
  const socket = new WebSocket(`ws://${location.host}/api`);
  const open = new Promise((resolve) => socket.addEventListener('open', resolve)).then(() => socket.send(token));
  const crystal: Bridge = {
    send: (message) => void open.then(() => socket.send(message)),
    onMessage: (listener) => socket.addEventListener('message', ({ data }) => listener(data)),
    onCommand: (listener) => window.addEventListener('menu', (event) => listener((event as CustomEvent).detail)),
    pathForFile: (file) => `/my files/${file.name}`,
  };
  Object.assign(window, { crystal });
}

test('with a bridge the page needs no token, obeys the menu, and mentions dropped files @browser', async ({
  crystal,
}) => {
  await crystal.open((page) => page.addInitScript(installBridge));
  await crystal.openProject();
  const { page } = crystal;
  await crystal.turn(1, 'Hello');

  await page.evaluate(() => window.dispatchEvent(new CustomEvent('menu', { detail: 'new-session' })));
  await expect(page.getByRole('heading', { name: 'New session' })).toBeVisible();
  await crystal.prompt.evaluate((element) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([''], 'report.pdf', { type: 'application/pdf' }));
    element.dispatchEvent(new DragEvent('drop', { bubbles: true, dataTransfer }));
  });
  await expect(crystal.prompt).toHaveValue('@"/my files/report.pdf" ');
});
