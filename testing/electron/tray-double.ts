import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import type { MenuItemConstructorOptions } from 'electron';

export class TrayDouble extends EventEmitter {
  readonly icon: string;
  menu: MenuItemConstructorOptions[] = [];
  toolTip = '';
  #destroyed = false;

  constructor(icon: string) {
    super();
    if (!existsSync(icon)) throw new Error(`Failed to load image from path '${icon}'`);
    this.icon = icon;
  }

  setToolTip(text: string): void {
    this.#alive();
    this.toolTip = text;
  }

  setContextMenu(menu: MenuItemConstructorOptions[]): void {
    this.#alive();
    this.menu = menu;
  }

  isDestroyed(): boolean {
    return this.#destroyed;
  }

  destroy(): void {
    this.#destroyed = true;
  }

  #alive(): void {
    if (this.#destroyed) throw new Error('Tray is destroyed');
  }
}
