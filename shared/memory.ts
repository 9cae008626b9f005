import { limits } from './limits.ts';
import type { Client } from './rpc/client.ts';

/** Those that are offered. The first is for a note that was given none. */
export const noteTypes = ['note', 'decision', 'discovery', 'gotcha', 'preference', 'fix'] as const;

/** A whole memory as JSON Lines that an import reads back. A project is named by its path, since ids and names repeat. */
export async function exportNotes(call: Client['call'], ref: string): Promise<string> {
  const project = (await call('projects.find', { ref }).catch(() => null))?.path ?? ref;
  const lines: string[] = [];
  for (let offset = 0; ; offset += limits.pageRows) {
    const notes = await call('memory.list', { project: ref, oldestFirst: true, offset, limit: limits.pageRows });
    for (const { title, narrative, type, pinned, createdAt, rewound } of notes) {
      if (!rewound) lines.push(`${JSON.stringify({ project, title, narrative, type, pinned, createdAt })}\n`);
    }
    if (notes.length < limits.pageRows) return lines.join('');
  }
}
