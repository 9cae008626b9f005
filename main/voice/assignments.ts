import type { SpeechService, VoiceStatus } from '../../shared/api/voice.ts';
import type { Reader, Transaction } from '../db/database.ts';
import { storedTime } from '../db/time.ts';

const IS_LIVE = "NOT coalesce(s.archived, 0) AND s.lifecycle_status IN ('active', 'headless')";

interface Assignment {
  id: string;
  voice: string;
  assigned_at: string;
}

/** The voice that a session keeps. It gets the least used when it has none, or when its own is not among `voices`. */
export function voiceOf(tx: Transaction, sessionId: string, service: SpeechService, voices: string[]): string {
  const ofService = 'SELECT v.* FROM voice_assignments v JOIN sessions s USING (id) WHERE v.service_name = ?';
  const own = tx.get<Assignment>(`${ofService} AND v.id = ?`, service, sessionId);
  const others = tx.all<Assignment>(`${ofService} AND v.id <> ? AND ${IS_LIVE}`, service, sessionId);
  const uses = (voice: string): number => others.filter((other) => other.voice === voice).length;
  const leastUsed = voices.reduce((best, voice) => (uses(voice) < uses(best) ? voice : best));
  if (own && voices.includes(own.voice)) {
    // It was given away while this session was archived.
    const taken = others.some(({ voice, assigned_at }) => voice === own.voice && assigned_at >= own.assigned_at);
    if (!taken || uses(leastUsed) > 0) return own.voice;
  }
  const sql = `INSERT OR REPLACE INTO voice_assignments (id, service_name, voice, assigned_at)
    SELECT id, ?, ?, ? FROM sessions WHERE id = ?`;
  tx.run(sql, service, leastUsed, storedTime(), sessionId);
  return leastUsed;
}

export const liveVoices = (reader: Reader, service: SpeechService): VoiceStatus['sessions'] =>
  reader.all(
    `SELECT s.id, s.name, v.voice FROM sessions s LEFT JOIN voice_assignments v ON v.id = s.id AND v.service_name = ?
      WHERE ${IS_LIVE} ORDER BY s.created_at DESC`,
    service,
  );
