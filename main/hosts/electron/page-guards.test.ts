import { expect, test } from 'vitest';
import { emitCancellable, WindowDouble } from '../../../testing/electron/window-double.ts';
import { confineFrames } from './page-guards.ts';

test.each(['crystal-app://window/', 'http://127.0.0.1:5173/'])(
  "a preview's frames show the web and never %s, also after a redirect",
  (pageUrl) => {
    const { webContents } = new WindowDouble({});
    confineFrames(webContents, pageUrl);
    for (const event of ['will-frame-navigate', 'will-redirect']) {
      const allows = (url, isMainFrame = false) => emitCancellable(webContents, event, { url, isMainFrame });
      const web = ['http://127.0.0.1:20010/', 'https://example.invalid/', 'about:blank', 'data:text/html,a'];
      const others = [
        pageUrl,
        `${pageUrl}assets/a.js`,
        'crystal-app://window/',
        'file:///a',
        'mailto:a@example.invalid',
        'x',
      ];
      expect([...web, ...others].filter((url) => allows(url))).toEqual(web);
      expect(allows(pageUrl, true)).toBe(true);
    }
  },
);
