import type { Reader, Transaction } from '../db/database.ts';
import { storedTime } from '../db/time.ts';
import { cut } from '../lib/text.ts';
import type { Marker } from './store.ts';

const RETOLD_CHARS = 200_000;
const RETOLD_MESSAGE_CHARS = 20_000;

export function addMessage(
  tx: Transaction,
  { sessionId, markerId }: { sessionId: string; markerId: number | null },
  type: 'user' | 'assistant',
  content: string,
): void {
  tx.insert('conversation_messages', {
    session_id: sessionId,
    prompt_marker_id: markerId,
    message_type: type,
    content,
    timestamp: storedTime(),
  });
}

/** The conversation before this turn, back to the last clearing, for an agent that no longer has it. */
export function retell(reader: Reader, { id, sessionId }: Marker): string | null {
  const sql = `SELECT message_type AS type, content FROM conversation_messages
    WHERE session_id = ? AND prompt_marker_id < ?
      AND prompt_marker_id >= (SELECT coalesce(max(id), 0) FROM prompt_markers WHERE session_id = ? AND starts_afresh)
    ORDER BY id DESC`;
  const messages: string[] = [];
  let size = 0;
  for (const { type, content } of reader.each<{ type: string; content: string }>(sql, sessionId, id, sessionId)) {
    const message = `<${type}>\n${cut(content, RETOLD_MESSAGE_CHARS)}\n</${type}>`;
    size += message.length;
    if (size > RETOLD_CHARS) break;
    messages.push(message);
  }
  if (messages.length === 0) return null;
  return [
    'This conversation began earlier, but your own record of it is gone. Here is what was said, without the tool calls.',
    ...messages.reverse(),
    'The next message is the one to act on.',
  ].join('\n\n');
}
