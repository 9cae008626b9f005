import { inGroup, type Shortcut } from '../../app/shortcuts.ts';

const composer = inGroup('In the composer');

/** Keys that work only where the focus is. Each component handles its own; this is for the sheet of shortcuts. */
export const localKeys: Shortcut[] = [
  composer('Send', { key: 'Enter' }),
  composer('New line', { key: 'Enter', shift: true }),
  composer('Mention a file', { key: '@' }),
  composer('The agent’s commands', { key: '/' }),
];
