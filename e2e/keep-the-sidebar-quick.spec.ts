import { expect } from '@playwright/test';
import { Seed } from '../testing/seed.ts';
import { test } from './support/fixtures.ts';
import { Sidebar } from './support/sidebar.ts';

/** The parts of React's own tree that its developer tools read. */
interface Fiber {
  flags: number;
  stateNode: unknown;
  alternate: Fiber | null;
  child: Fiber | null;
  sibling: Fiber | null;
}

/** Stands in for React's developer tools, and notes the first element of each component that is rendered. */
function watchRendering(): void {
  const rendered = new Set<string>();
  const PERFORMED_WORK = 1;
  const elementOf = (fiber: Fiber | null): Element | null =>
    fiber && (fiber.stateNode instanceof Element ? fiber.stateNode : elementOf(fiber.child));

  function describe(element: Element): string {
    const row = element.closest('[role=treeitem]') ?? element.querySelector(':scope > [role=treeitem]');
    if (row) return `row ${row.querySelector('[data-name]')?.textContent}`;
    if (element.closest('footer')) return 'status bar';
    const link = element.closest('nav > button');
    return link ? 'links with the count' : element.outerHTML.slice(0, 150);
  }
  function visit(fiber: Fiber): void {
    const element = fiber.flags & PERFORMED_WORK ? elementOf(fiber) : null;
    if (element?.closest('#root')) rendered.add(describe(element));
    if (fiber.child === fiber.alternate?.child) return;
    for (let child = fiber.child; child; child = child.sibling) visit(child);
  }
  const onCommitFiberRoot = (_renderer: number, { current }: { current: Fiber }): void => visit(current);
  Object.assign(window, {
    rendered,
    __REACT_DEVTOOLS_GLOBAL_HOOK__: { supportsFiber: true, inject: () => 1, onCommitFiberRoot },
  });
}

test("among 5,000, one session's changes of status render only its own row and the counts", async ({ crystal }) => {
  await crystal.open((page) => page.addInitScript(watchRendering));
  const { page } = crystal;
  const sidebar = new Sidebar(crystal);
  const [docs, shop] = [await sidebar.addProject('docs'), await sidebar.addProject('shop')];
  await crystal.control('new', '--project', 'docs', '--name', 'Watched', '--wait', 'Hello');
  {
    using seed = new Seed(crystal.sandbox);
    for (let at = 0; at < 5000; at++) seed.session(at < 5 ? docs : shop, `Session ${at}`);
  }
  await page.reload();
  await expect(sidebar.row('shop')).toContainText('main');
  await crystal.button('Archived').click();
  await expect(page.getByText('Nothing is archived')).toBeVisible();
  const takeRendered = (): Promise<string[]> =>
    page.evaluate(() => {
      const { rendered } = window as unknown as { rendered: Set<string> };
      const all = [...rendered].sort();
      rendered.clear();
      return all;
    });
  expect(await takeRendered()).toContain('row Session 9');

  await crystal.control('send', 'Watched', '[[run touch x]]');
  await expect(crystal.row('Needs approval Watched')).toBeVisible();
  await crystal.control('stop', 'Watched');
  await expect(crystal.row('Stopped Watched')).toBeVisible();
  expect(await takeRendered()).toEqual(['links with the count', 'row Watched', 'status bar']);
});
