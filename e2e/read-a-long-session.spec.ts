import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import type { Crystal } from './support/crystal.ts';
import { neverAsk, test, waitFor } from './support/fixtures.ts';

/** Each thought and each line is an output of its own. */
const lines = (part: string, count: number): string =>
  Array.from({ length: count }, (_, line) => `[[think t]] [[say ${part} line ${line}]]`).join(' ');

/** Scrolls once, and reports how far the line at the top then moved beyond that, and which line it was. */
function scrollAndWatch({ transcript }: Crystal, distance: number): Promise<{ line: string; drift: number }> {
  return transcript.evaluate(async (element, by) => {
    const { top, bottom } = element.getBoundingClientRect();
    const all = () => [...element.querySelectorAll('.prose p')];
    const inView = all().filter(
      (line) => line.getBoundingClientRect().top > top && line.getBoundingClientRect().top < bottom,
    );
    const watched = inView.at(by < 0 ? 0 : -1) as Element;
    const before = watched.getBoundingClientRect().top;
    const from = element.scrollTop;
    element.scrollTop += by;
    const moved = element.scrollTop - from;
    for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
    const same = all().find((line) => line.textContent === watched.textContent);
    return {
      line: watched.textContent,
      drift: Math.abs((same?.getBoundingClientRect().top ?? Infinity) - before + moved),
    };
  }, distance);
}

/** Goes near one end of what is loaded, then scrolls on as a wheel does, through the arrival of the next page. */
async function expectSmoothPaging(crystal: Crystal, direction: 1 | -1): Promise<void> {
  const height = (): Promise<number> => crystal.transcript.evaluate((element) => element.scrollHeight);
  // A jump to a turn is followed by the page before it.
  await expect.poll(() => crystal.transcript.evaluate((element) => element.scrollTop)).toBeGreaterThan(800);
  const before = await height();
  await crystal.transcript.evaluate(async (element, down) => {
    element.scrollTop = down ? element.scrollHeight - element.clientHeight - 1300 : 1300;
    for (let frame = 0; frame < 10; frame++) await new Promise(requestAnimationFrame);
  }, direction > 0);
  for (let afterPage = 0; afterPage < 12; afterPage += Number((await height()) > before + 3000)) {
    const { drift, line } = await scrollAndWatch(crystal, direction * 100);
    expect(drift, line).toBeLessThan(2);
  }
}

test('a long session opens at its end, pages without jumping, and the rail reaches any turn', async ({ crystal }) => {
  await crystal.openProject();
  for (let turn = 1; turn <= 4; turn++) await crystal.turn(turn, `Part ${turn}\n${lines(`Part ${turn}`, 110)}`);
  await crystal.page.reload();
  await expect(crystal.reply('Part 4 line 109')).toBeInViewport();
  expect(await crystal.transcript.locator('.prose').count()).toBeLessThan(60);

  await expectSmoothPaging(crystal, -1);

  const rail = crystal.page.getByRole('navigation', { name: 'Prompts' });
  await crystal.button('Turn 1: Part 1', rail).click();
  await expect(crystal.reply('Part 1 line 0')).toBeInViewport();
  await expect(crystal.button('Turn 1: Part 1', rail)).toHaveAttribute('aria-current', 'step');
  await crystal.page.keyboard.press('Alt+PageDown');
  await expect(crystal.reply('Part 2 line 0')).toBeInViewport();
  await expectSmoothPaging(crystal, 1);

  await crystal.button('Latest').click();
  await expect(crystal.footer(4)).toBeInViewport();
  await crystal.page.keyboard.press('Alt+PageUp');
  await expect(crystal.reply('Part 4 line 0')).toBeInViewport();
});

test('the end is still followed when the view grows just before more output comes', async ({ crystal }) => {
  await crystal.openProject();
  await crystal.turn(1, `Talk\n${lines('Early', 30)}`);
  await crystal.prompt.fill('A long draft\n'.repeat(12));
  await expect(crystal.footer(1)).toBeInViewport();
  const distanceToEnd = await crystal.transcript.evaluate(async (element) => {
    for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
    document.querySelector('textarea')?.style.setProperty('height', '40px');
    element.getBoundingClientRect();
    element.firstElementChild?.append(Object.assign(document.createElement('div'), { style: 'height: 500px' }));
    // As for an earlier scroll, of which the browser tells before it tells of the new sizes.
    element.dispatchEvent(new Event('scroll'));
    for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
    return element.scrollHeight - element.scrollTop - element.clientHeight;
  });
  expect(distanceToEnd).toBeLessThan(2);
});

test('new output is followed only at the bottom, and an open request stays within reach', async ({ crystal }) => {
  const gate = join(crystal.sandbox.root, 'gate');
  await crystal.openProject(undefined, neverAsk);
  await crystal.send(`Talk\n${lines('Early', 30)} ${waitFor(gate)} ${lines('Late', 30)} [[write late.txt late]]`);
  await expect(crystal.button(/^Run node/)).toBeInViewport();
  await expect(crystal.button('Latest')).toBeHidden();
  await scrollAndWatch(crystal, -400);
  const { line } = await scrollAndWatch(crystal, -100);
  const place = await crystal.reply(line).boundingBox();
  await crystal.pick('Permissions', 'Ask first');

  writeFileSync(gate, '');
  await expect(crystal.button('Waiting for your answer')).toBeVisible();
  expect(await crystal.reply(line).boundingBox()).toEqual(place);

  await crystal.page.keyboard.press('ControlOrMeta+Enter');
  await expect(crystal.button('Allow')).toBeInViewport();
  await crystal.button('Allow').click();
  await expect(crystal.footer(1)).toBeInViewport();
});
