import { useEffect, useEffectEvent } from 'react';
import { bridge } from './client/channels.ts';

interface Chord {
  key: string;
  /** Command on a Mac, Control elsewhere. */
  mod?: true;
  shift?: true;
  alt?: true;
}

const newSessionAnywhere: Chord = { key: 'O', mod: true, shift: true };

/** The first chord of each is the one that is shown. */
const shortcuts = {
  // Browsers keep Mod+N for themselves.
  'new-session': bridge ? [{ key: 'N', mod: true }, newSessionAnywhere] : [newSessionAnywhere],
  'add-project': [{ key: 'O', mod: true }],
  settings: [{ key: ',', mod: true }],
  'toggle-sidebar': [{ key: 'B', mod: true }],
  'toggle-changes': [{ key: 'D', mod: true, shift: true }],
  'previous-session': [{ key: 'ArrowUp', alt: true }],
  'next-session': [{ key: 'ArrowDown', alt: true }],
  'previous-prompt': [{ key: 'PageUp', alt: true }],
  'next-prompt': [{ key: 'PageDown', alt: true }],
  'next-waiting': [{ key: 'J', mod: true }],
  allow: [{ key: 'Enter', mod: true }],
  stop: [{ key: '.', mod: true }],
} satisfies Record<string, [Chord, ...Chord[]]>;

type Command = keyof typeof shortcuts;

const mac = navigator.userAgent.includes('Mac');

export function shortcutLabel(command: Command): string {
  const { key, mod, shift, alt }: Chord = shortcuts[command][0];
  const name = key === 'Enter' ? '↵' : key;
  const parts = mac ? [alt && '⌥', shift && '⇧', mod && '⌘'] : [mod && 'Ctrl+', alt && 'Alt+', shift && 'Shift+'];
  return parts.filter(Boolean).join('') + name;
}

function matches(event: KeyboardEvent, { key, mod, shift, alt }: Chord): boolean {
  // On a layout without Latin letters, the key's place stands in for its letter.
  const pressed = /^[ -~]+$/.test(event.key) ? event.key : event.code.replace('Key', '');
  return (
    pressed.toLowerCase() === key.toLowerCase() &&
    (mac ? event.metaKey : event.ctrlKey) === Boolean(mod) &&
    event.shiftKey === Boolean(shift) &&
    event.altKey === Boolean(alt)
  );
}

const menu = new EventTarget();
bridge?.onCommand((command) => menu.dispatchEvent(new Event(command)));

/** Runs `action` on the command's shortcut or menu item, unless it is null or a dialog is in the way. */
export function useCommand(command: Command, action: (() => void) | null): void {
  const run = useEffectEvent((event: Event): void => {
    if (!action || document.querySelector('[data-modal]')) return;
    event.preventDefault();
    // A held key must not approve one request after another.
    if (!(event instanceof KeyboardEvent && event.repeat)) action();
  });
  useEffect(() => {
    const done = new AbortController();
    const onKey = (event: KeyboardEvent): void => {
      if (!event.isComposing && shortcuts[command].some((chord) => matches(event, chord))) run(event);
    };
    window.addEventListener('keydown', onKey, done);
    menu.addEventListener(command, (event) => run(event), done);
    return () => done.abort();
  }, [command]);
}
