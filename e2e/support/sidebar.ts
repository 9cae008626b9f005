import { expect, type Locator } from '@playwright/test';
import type { Project } from '../../shared/api/projects.ts';
import { createRepository } from '../../testing/repositories.ts';
import type { Crystal } from './crystal.ts';

/** The things a user does in the sidebar's tree. */
export class Sidebar {
  readonly #crystal: Crystal;

  constructor(crystal: Crystal) {
    this.#crystal = crystal;
  }

  get tree(): Locator {
    return this.#crystal.page.getByRole('tree');
  }
  get dragLabel(): Locator {
    return this.#crystal.page.getByRole('status', { name: 'Dragging' });
  }

  /** Gives the new project's id. */
  async addProject(name: string): Promise<number> {
    const { path } = createRepository(this.#crystal.sandbox, { name });
    return (await this.#crystal.control<Project>('project', 'add', path)).id;
  }

  /** A favourite has two rows, of which this is the one in its project. */
  row(name: string): Locator {
    const { page } = this.#crystal;
    return page
      .getByRole('treeitem')
      .filter({ has: page.locator('[data-name]').and(page.getByText(name, { exact: true })) })
      .last();
  }

  /** The rows in the page from the top, each with a dot for every level that it is in. */
  outline(): Promise<string> {
    return this.tree
      .getByRole('treeitem')
      .evaluateAll((rows) =>
        rows
          .map((row) => '.'.repeat(Number(row.ariaLevel) - 1) + row.querySelector('[data-name]')?.textContent)
          .join(' '),
      );
  }

  async shows(outline: string): Promise<void> {
    await expect.poll(() => this.outline()).toBe(outline);
  }

  /** Moves the mouse to a point that is `down` of the way down a row. */
  async point(name: string, down = 0.5, fromLeft = 120): Promise<void> {
    await expect(this.row(name)).toBeVisible();
    const box = await this.row(name).boundingBox();
    if (box) await this.#crystal.page.mouse.move(box.x + fromLeft, box.y + box.height * down, { steps: 3 });
  }

  async grab(name: string): Promise<void> {
    await this.row(name).hover();
    await this.#crystal.page.mouse.down();
  }

  async drag(name: string, onto: string, down: number, fromLeft?: number): Promise<void> {
    await this.grab(name);
    await this.point(onto, down, fromLeft);
    await expect(this.tree.locator('[data-drop]')).toBeVisible();
    await this.#crystal.page.mouse.up();
  }

  async menu(name: string, item: string): Promise<void> {
    await this.row(name).click({ button: 'right' });
    await this.#crystal.page.getByRole('menuitem', { name: item, exact: true }).click();
  }
}

/** Drops files or directories as the desktop does, so that the page can tell which they are. */
export async function dropFromDesktop(target: Locator, files: string[]): Promise<void> {
  const box = await target.boundingBox();
  if (!box) throw new Error('There is nothing there to drop on.');
  const browser = await target.page().context().newCDPSession(target.page());
  const at = { x: box.x + box.width / 2, y: box.y + box.height / 2, data: { items: [], files, dragOperationsMask: 1 } };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await browser.send('Input.dispatchDragEvent', { type, ...at });
  await browser.detach();
}
