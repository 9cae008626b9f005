import { expect, test } from 'vitest';
import { terminalText } from './code/terminal-text.ts';
import { dollars, duration, splitPath } from './format.ts';

test.each([
  [-5, '0.0 s'],
  [3240, '3.2 s'],
  [9960, '10 s'],
  [59_600, '1 min 0 s'],
  [3_720_000, '1 h 2 min'],
])('%i ms reads as %s', (milliseconds, text) => {
  expect(duration(milliseconds)).toBe(text);
});

test('a cost too small to round to a cent is not shown as nothing', () => {
  expect([0, 0.001, 4.8].map(dollars)).toEqual(['$0.00', '<$0.01', '$4.80']);
});

test('a path splits into its name and folder', () => {
  expect(['a.ts', 'src/cart/a.ts', 'src/cart/'].map(splitPath)).toEqual([
    { name: 'a.ts', folder: '' },
    { name: 'a.ts', folder: 'src/cart' },
    { name: 'cart/', folder: 'src' },
  ]);
});

test('output loses its colours and redrawn lines, but not lines that end in CRLF', () => {
  expect(terminalText('\u001b[32mok\u001b[0m\r\n10%\r100%\n')).toBe('ok\n100%');
});
