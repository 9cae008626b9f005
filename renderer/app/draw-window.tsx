import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import type { Connection } from '../core/client/connection.ts';
import { watchTyping } from '../ui/between-keys.ts';
import { stopCaretBlinkWhenIdle } from '../ui/caret-blink.ts';
import { guardAgainstRepeats } from '../ui/repeat-guard.ts';
import { App } from './App.tsx';
import { Starting } from './Starting.tsx';

/** Without a connection, it shows that Crystal is starting. */
export function drawWindow(connection: Connection | null): void {
  stopCaretBlinkWhenIdle();
  guardAgainstRepeats();
  watchTyping();
  createRoot(document.getElementById('root') as HTMLElement).render(
    <StrictMode>{connection ? <App connection={connection} /> : <Starting />}</StrictMode>,
  );
}
