import { expect, test } from 'vitest';
import { complete, findTrigger, mention } from './completion.ts';

test.each([
  ['@', { kind: 'file', start: 0, query: '' }],
  ['see (@src/a', { kind: 'file', start: 5, query: 'src/a' }],
  ['see @"my no', { kind: 'file', start: 4, query: 'my no' }],
  [`${'x'.repeat(1000)} @a`, { kind: 'file', start: 1001, query: 'a' }],
  ['/rev', { kind: 'command', start: 0, query: 'rev' }],
  ['me@example.com', null],
  ['@"my notes.md" next', null],
  ['@done ', null],
  ['/usr/bin', null],
  ['use /rev', null],
])('the trigger at the end of %j', (text, trigger) => {
  expect(findTrigger(text, text.length)).toEqual(trigger);
});

test('completing in the middle keeps the rest, and quotes a path with spaces', () => {
  const text = 'Read @no then fix';
  expect(complete(text, 8, findTrigger(text, 8), mention('my notes.md'))).toEqual({
    text: 'Read @"my notes.md" then fix',
    cursor: 20,
  });
});
