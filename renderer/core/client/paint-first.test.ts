import { expect, onTestFinished, test, vi } from 'vitest';
import { paintBeforeSending, paintingFirst } from './paint-first.ts';

function setUp() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const frames = [];
  vi.stubGlobal('document', { hidden: false });
  vi.stubGlobal('requestAnimationFrame', (callback) => frames.push(callback));
  onTestFinished(() => void vi.unstubAllGlobals());
  const sent = [];
  return { sent, frames, channel: paintingFirst({ send: (message) => sent.push(message) }) };
}

test('messages wait for the frame, and then go in order', async () => {
  const { sent, frames, channel } = setUp();
  channel.send('before');
  paintBeforeSending();
  channel.send('first');
  paintBeforeSending();
  channel.send('second');
  await vi.advanceTimersByTimeAsync(1);
  expect(sent).toEqual(['before']);
  for (const frame of frames) frame();
  await vi.advanceTimersByTimeAsync(1);
  channel.send('after');
  expect(sent).toEqual(['before', 'first', 'second', 'after']);
});

test('they also go if the frame never comes', async () => {
  const { sent, channel } = setUp();
  paintBeforeSending();
  channel.send('held');
  await vi.runAllTimersAsync();
  expect(sent).toEqual(['held']);
});
