import { expect, onTestFinished, test, vi } from 'vitest';
import { betweenKeys, watchTyping } from './between-keys.ts';

test('during typing, work waits for the next key to be painted, or for a pause', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const keys = new EventTarget();
  vi.stubGlobal('addEventListener', keys.addEventListener.bind(keys));
  vi.stubGlobal('document', { hidden: true });
  onTestFinished(() => void vi.unstubAllGlobals());
  watchTyping();
  const done = [];
  async function press() {
    keys.dispatchEvent(new Event('keydown'));
    await vi.advanceTimersByTimeAsync(50);
  }

  await press();
  betweenKeys(() => done.push('after a key'));
  expect(done).toEqual([]);
  await press();
  betweenKeys(() => done.push('after a pause'));
  expect(done).toEqual(['after a key']);
  await vi.advanceTimersByTimeAsync(100);
  betweenKeys(() => done.push('at once'));
  expect(done).toEqual(['after a key', 'after a pause', 'at once']);
});
