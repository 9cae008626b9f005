import type { QueuedPrompt } from '../../shared/api/sessions.ts';
import { limits } from '../../shared/limits.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Reader, Transaction } from '../db/database.ts';
import { storedTime } from '../db/time.ts';
import { sessionOfStartedPrompt } from '../turns/record.ts';
import { type PromptContent, type PromptRow, toPromptContent } from '../turns/store.ts';

export type Prompt = PromptContent & { id: string };

const LISTED_CHARS = 10_000;

/** The session that has this prompt, whether it still waits or has become a turn. */
export const sessionOfPrompt = (reader: Reader, promptId: string): string | undefined =>
  reader.get<{ id: string }>('SELECT session_id AS id FROM prompt_queue WHERE id = ?', promptId)?.id ??
  sessionOfStartedPrompt(reader, promptId);

export function enqueue(tx: Transaction, sessionId: string, prompt: Prompt, end: 'front' | 'back' = 'back'): void {
  const queue = tx.get<{ length: number; front: number | null; back: number | null }>(
    'SELECT count(*) AS length, min(position) - 1 AS front, max(position) + 1 AS back FROM prompt_queue WHERE session_id = ?',
    sessionId,
  );
  if (queue && queue.length >= limits.queuedPrompts) {
    throw new Refusal(
      'queue_full',
      `${limits.queuedPrompts} prompts are waiting already. Let some run, or withdraw some.`,
    );
  }
  tx.insert('prompt_queue', {
    id: prompt.id,
    session_id: sessionId,
    position: queue?.[end] ?? 0,
    prompt_text: prompt.text,
    attachments: JSON.stringify(prompt.attachments),
    plan: Number(prompt.plan),
    created_at: storedTime(),
  });
}

export const hasQueued = (reader: Reader, sessionId: string): boolean =>
  !!reader.get('SELECT 1 FROM prompt_queue WHERE session_id = ? LIMIT 1', sessionId);

export function listQueued(reader: Reader, sessionId: string): QueuedPrompt[] {
  const sql = `SELECT id, substr(prompt_text, 1, ${LISTED_CHARS}) AS prompt_text, attachments, plan,
    octet_length(prompt_text) AS bytes FROM prompt_queue WHERE session_id = ? ORDER BY position`;
  return reader.all<PromptRow & { id: string; bytes: number }>(sql, sessionId).map((row) => ({
    ...toPromptContent(row),
    id: row.id,
    shortened: Buffer.byteLength(row.prompt_text) < row.bytes,
  }));
}

/** Takes the first prompt out, in the transaction that makes it a turn. */
export function takeNext(tx: Transaction, sessionId: string): Prompt | null {
  const first = 'SELECT id FROM prompt_queue WHERE session_id = ? ORDER BY position LIMIT 1';
  const row = tx.get<PromptRow & { id: string }>(
    `DELETE FROM prompt_queue WHERE id = (${first}) RETURNING *`,
    sessionId,
  );
  return row ? { ...toPromptContent(row), id: row.id } : null;
}

/** Throws unless the prompt is still waiting. */
export function queuedText(reader: Reader, sessionId: string, promptId: string): string {
  const sql = 'SELECT prompt_text FROM prompt_queue WHERE session_id = ? AND id = ?';
  const row = reader.get<PromptRow>(sql, sessionId, promptId);
  if (row) return row.prompt_text;
  throw sessionOfStartedPrompt(reader, promptId)
    ? new Refusal('prompt_started', 'That prompt has already gone to the agent. Stop the turn, or send a follow-up.')
    : new Refusal('unknown_prompt', 'That prompt is no longer in the queue.');
}

export function editQueued(tx: Transaction, sessionId: string, promptId: string, text: string): void {
  queuedText(tx, sessionId, promptId);
  tx.update('prompt_queue', promptId, { prompt_text: text });
}

export function withdraw(tx: Transaction, sessionId: string, promptId: string): void {
  queuedText(tx, sessionId, promptId);
  tx.run('DELETE FROM prompt_queue WHERE id = ?', promptId);
}
