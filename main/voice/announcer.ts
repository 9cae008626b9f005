import type { Session, SessionEvent } from '../../shared/api/sessions.ts';
import { type News, NewsReader } from '../notifications/news.ts';
import { summarise } from '../notifications/summary.ts';
import { lineOf } from './lines.ts';

/** With more than this waiting, one line counts them. */
const MOST_WAITING = 4;

export interface Line {
  text: string;
  sessionId: string | null;
}

/** Chooses a line only when there is silence for it, so that what was answered meanwhile is never said. */
export class Announcer {
  readonly #reader = new NewsReader();
  readonly #waiting = new Map<string, { news: News; text: string }>();

  /** How things stand, which is no news. */
  know(sessions: Session[]): void {
    for (const session of sessions) this.#reader.read(session.id, { type: 'session', session });
  }

  /** True when there is something more to say. */
  hear(sessionId: string, event: SessionEvent): boolean {
    const news = this.#reader.read(sessionId, event);
    if (news === null) return false;
    this.#waiting.delete(sessionId);
    const text = news !== 'outdated' && lineOf(news, event);
    if (text) this.#waiting.set(sessionId, { news, text });
    return Boolean(text);
  }

  take(): Line | null {
    const waiting = [...this.#waiting.values()];
    if (waiting.length > MOST_WAITING) {
      this.clear();
      return {
        sessionId: null,
        text: `${waiting.length} sessions: ${summarise(waiting.map(({ news }) => news)).title}.`,
      };
    }
    const next = waiting.find(({ news }) => news.kind === 'waiting') ?? waiting[0];
    if (!next) return null;
    this.#waiting.delete(next.news.sessionId);
    return { sessionId: next.news.sessionId, text: next.text };
  }

  clear(): void {
    this.#waiting.clear();
  }
}
