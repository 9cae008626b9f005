import { createContext, use, useEffect, useEffectEvent, useId, useLayoutEffect } from 'react';
import { bridge } from '../client/channels.ts';
import { type Command, isShortcut, type Shortcut, shortcutLabel, shortcuts } from './shortcuts.ts';

export interface Action {
  title: string;
  run(): void;
  /** Shown beside the title, and searched with it. */
  hint?: string;
  shortcut?: string;
}

export type PaletteAction = Action & { group: string };

/** While true, the components inside add nothing to the palette and ignore shortcuts. */
export const CommandsDisabled = createContext(false);

const actionsByComponent = new Map<string, PaletteAction[]>();

/** The actions of every mounted component. */
export const availableActions = (): PaletteAction[] => [...actionsByComponent.values()].flat();

/** Puts actions in the palette. Those that are false or null are left out. */
export function useActions(group: string, actions: (Action | false | null | undefined)[]): void {
  const id = useId();
  const off = use(CommandsDisabled);
  useLayoutEffect(() => {
    actionsByComponent.set(
      id,
      actions.flatMap((action) => (action && !off ? [{ ...action, group }] : [])),
    );
  });
  useLayoutEffect(() => () => void actionsByComponent.delete(id), [id]);
}

/** They share one listener, since a session's view has dozens, and each would be added and removed at every switch. */
const handlers = new Set<{ command: Command; run(event: Event): void }>();

function dispatch(event: Event, isMeant: (command: Command) => boolean): void {
  for (const handler of [...handlers]) if (handlers.has(handler) && isMeant(handler.command)) handler.run(event);
}

const onKeyDown = (event: KeyboardEvent): void =>
  dispatch(event, (command) => !event.isComposing && isShortcut(event, command));

bridge?.onCommand((chosen) => dispatch(new Event(chosen), (command) => command === chosen));

const isInText = ({ target }: Event): boolean => target instanceof Element && target.matches(':read-write');

/** Runs `action` from the command's shortcut, menu item or palette entry, unless it is null or a dialog is in the way. */
export function useCommand(command: Command, action: (() => void) | null): void {
  const { title, group, notInText }: Shortcut = shortcuts[command];
  useActions(group, [action && command !== 'palette' && { title, run: action, shortcut: shortcutLabel(command) }]);

  const off = use(CommandsDisabled);
  const run = useEffectEvent((event: Event): void => {
    if (!action || off || document.querySelector('[data-modal]') || (notInText && isInText(event))) return;
    event.preventDefault();
    // A held key must not approve one request after another.
    if (!(event instanceof KeyboardEvent && event.repeat)) action();
  });
  useEffect(() => {
    if (handlers.size === 0) window.addEventListener('keydown', onKeyDown);
    const handler = { command, run: (event: Event) => run(event) };
    handlers.add(handler);
    return () => void handlers.delete(handler);
  }, [command]);
}
