import '../ui/theme.css';
import { bridge, openChannel } from '../core/client/channels.ts';
import { type Connection, createConnection } from '../core/client/connection.ts';
import { takeToken } from '../core/client/socket.ts';

// By default the browser navigates to a file that is dropped outside a drop target.
for (const type of ['dragover', 'drop'] as const) {
  window.addEventListener(type, (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault());
}

// Asked for now, so that the window is laid out once, and not first in another font.
document.fonts.load('1em "Inter Variable"').catch(() => {});

function connect(): Connection {
  takeToken();
  const connection = createConnection(openChannel);
  // Pasting a new address into an open tab changes only the fragment.
  window.addEventListener('hashchange', () => takeToken() && connection.retry());
  window.addEventListener('focus', connection.retry);
  return connection;
}

if (!bridge && location.hostname === 'localhost') {
  // `localhost` can also resolve to ::1, where another program could listen on the same port and relay the handshake.
  location.replace(location.href.replace('localhost', '127.0.0.1'));
} else {
  // This file is small, so that the page connects while the rest of its code is still being compiled.
  const connection = location.search === '?starting' ? null : connect();
  void import('./draw-window.tsx').then(({ drawWindow }) => drawWindow(connection));
}
