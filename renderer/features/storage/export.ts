import type { ExportFormat } from '../../../shared/api/exports.ts';
import { exportFileName, exportPieces } from '../../../shared/exports.ts';
import type { Computer } from '../../app/client/computer.ts';
import type { Action } from '../../app/commands.ts';
import { attempt } from '../../ui/toasts.tsx';

type Named = { id: string; name: string };

/** Time for the user to choose where it goes. */
const KEPT_MS = 10 * 60_000;

async function download(computer: Computer, { id, name }: Named, format: ExportFormat): Promise<void> {
  const pieces: string[] = [];
  for await (const piece of exportPieces(computer.call, id, format)) pieces.push(piece);
  const href = URL.createObjectURL(
    new Blob(pieces, { type: format === 'json' ? 'application/json' : 'text/markdown' }),
  );
  Object.assign(document.createElement('a'), { href, download: exportFileName(name, format) }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

export const exportActions = (computer: Computer, session: Named): Action[] => [
  { title: 'Export as Markdown', run: () => attempt(download(computer, session, 'markdown')) },
  { title: 'Export as JSON', run: () => attempt(download(computer, session, 'json')) },
];
