import { expect, onTestFinished, test, vi } from 'vitest';
import { betweenKeys, watchTyping } from './between-keys.ts';

/** Returns the function that presses a key, and then lets some time pass. */
function keyboard() {
  vi.useFakeTimers();
  const keys = new EventTarget();
  vi.stubGlobal('addEventListener', keys.addEventListener.bind(keys));
  vi.stubGlobal('document', { hidden: true });
  onTestFinished(async () => {
    await vi.runAllTimersAsync();
    vi.useRealTimers();
    vi.unstubAllGlobals();
  });
  watchTyping();
  return async (thenMs) => {
    keys.dispatchEvent(new Event('keydown'));
    await vi.advanceTimersByTimeAsync(thenMs);
  };
}

test('during typing, work waits for the next key to be painted, or for a pause', async () => {
  const press = keyboard();
  const done = [];
  await press(100);
  betweenKeys(() => done.push('after a key'));
  expect(done).toEqual([]);
  await press(100);
  betweenKeys(() => done.push('after a pause'));
  expect(done).toEqual(['after a key']);
  await vi.advanceTimersByTimeAsync(100);
  betweenKeys(() => done.push('at once'));
  expect(done).toEqual(['after a key', 'after a pause', 'at once']);
});

test('it waits through a burst of keys, but not for ever', async () => {
  const press = keyboard();
  const work = vi.fn();
  await press(30);
  betweenKeys(work);
  for (let key = 0; key < 10; key++) await press(30);
  expect(work).not.toHaveBeenCalled();
  for (let key = 0; key < 70; key++) await press(30);
  expect(work).toHaveBeenCalledOnce();
});
