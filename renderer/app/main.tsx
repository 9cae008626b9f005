import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import '../ui/theme.css';
import { App } from './App.tsx';
import { dial, takeToken } from './client/channels.ts';
import { createConnection } from './client/connection.ts';

takeToken();
// Pasting a new address into an open tab changes only the fragment.
window.addEventListener('hashchange', () => takeToken() && location.reload());

// A file dropped beside the composer would otherwise replace the page.
for (const type of ['dragover', 'drop'] as const) {
  window.addEventListener(type, (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault());
}

const connection = createConnection(dial);
window.addEventListener('focus', connection.retry);

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <App connection={connection} />
  </StrictMode>,
);
