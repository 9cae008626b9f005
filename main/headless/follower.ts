import { storedTime } from '../db/time.ts';
import type { HookEvent } from '../hooks/event.ts';
import { Emitter } from '../lib/emitter.ts';
import { isInside } from '../lib/paths.ts';
import { Serial } from '../lib/serial.ts';
import type { Runner } from '../sessions/runner.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { catchUp } from './catch-up.ts';
import { openSession } from './open.ts';
import { locate, projectAt } from './place.ts';
import { NO_START, snapshotStart } from './snapshots.ts';
import { afterEvent } from './state.ts';
import {
  type Conversation,
  conversationOf,
  conversationOfSession,
  deletedAt,
  isTaken,
  saveConversation,
  UNREAD,
  withoutProject,
} from './store.ts';

/** Turns what hooks tell into sessions, and keeps those up to date. */
export class Follower {
  /** The conversations that wait for a project may be other ones. */
  readonly offersChanged = new Emitter<void>();
  /** A session may have an agent to keep an eye on. */
  readonly heard = new Emitter<void>();
  /** One at a time, so that a hook and an import never make two sessions of one conversation. */
  readonly arrivals = new Serial();
  readonly #sessions: Sessions;

  constructor(sessions: Sessions) {
    this.#sessions = sessions;
  }

  async deliver(event: HookEvent): Promise<void> {
    const known = await this.#sessions.deps.db.read((reader) => conversationOf(reader, event.nativeId));
    const sessionId = known?.session_id ?? (await this.arrivals.run(() => this.#arrive(event)));
    if (!sessionId) return;
    await this.with(sessionId, async ({ report }, before) => {
      const begins = event.kind === 'prompt' && event.logFile && storedTime(event.at) > (before.start_at ?? '');
      const conversation = { ...afterEvent(before, event), ...(begins && (await snapshotStart(report, event.at))) };
      await report.deps.db.write((tx) => saveConversation(tx, conversation));
      const { archived, closed_at: closedAt } = await report.row();
      // The user has taken it up again since it was put away.
      const isResumed =
        before.state === 'end' && conversation.state !== 'end' && conversation.heard_at > (closedAt ?? '');
      if (archived && isResumed) await report.deps.store.update(sessionId, { archived: 0 });
      await catchUp(report, conversation);
    });
    this.heard.emit();
  }

  /** Runs `task` as a command of the session. Undefined when it has been adopted or deleted. */
  async with<Result>(
    sessionId: string,
    task: (runner: Runner, conversation: Conversation) => Promise<Result>,
  ): Promise<Result | undefined> {
    const find = (): Promise<Conversation | undefined> =>
      this.#sessions.deps.db.read((reader) => conversationOfSession(reader, sessionId));
    const runner = (await find()) && (await this.#sessions.runner(sessionId));
    return runner?.command(async () => {
      const conversation = await find();
      return conversation && task(runner, conversation);
    });
  }

  catchUp(sessionId: string): Promise<boolean | undefined> {
    return this.with(sessionId, ({ report }, conversation) => catchUp(report, conversation));
  }

  /** Gives their sessions to the conversations whose repository has become a project. */
  takeUpOffered(): Promise<void> {
    const { db, git, projects } = this.#sessions.deps;
    return this.arrivals.run(async () => {
      const waiting = await db.read(withoutProject);
      for (const [cwd, conversations] of Map.groupBy(waiting, (conversation) => conversation.cwd)) {
        const place = await locate(git, cwd);
        const project = projectAt(await projects.list(), place);
        if (!project) continue;
        for (const conversation of conversations) {
          const opened = await openSession(this.#sessions.deps, conversation, { project, place, archived: false });
          await this.#announce(opened);
        }
        this.offersChanged.emit();
        this.heard.emit();
      }
    });
  }

  async #announce(sessionId: string): Promise<void> {
    await this.catchUp(sessionId);
    await (await this.#sessions.runner(sessionId)).report.publish();
  }

  /** The id of the conversation's session. Null when it has none to follow, or none yet. */
  async #arrive(event: HookEvent): Promise<string | null> {
    const { deps } = this.#sessions;
    const { nativeId, kind, cwd } = event;
    const heard_at = storedTime(event.at);
    const [known, taken, deleted] = await deps.db.read(
      (reader) => [conversationOf(reader, nativeId), isTaken(reader, nativeId), deletedAt(reader, nativeId)] as const,
    );
    if (known?.session_id) return known.session_id;
    if (taken || (deleted && !(kind === 'start' && heard_at > deleted))) return null;
    if (known) {
      await deps.db.write((tx) => saveConversation(tx, afterEvent(known, event)));
      return null;
    }

    const place = await locate(deps.git, cwd);
    const conversation: Conversation = {
      native_id: nativeId,
      agent: await this.#agentOf(event),
      session_id: null,
      cwd,
      repository: place.checkouts[0] ?? null,
      log_file: event.logFile,
      ...UNREAD,
      ...NO_START,
      state: kind,
      heard_at,
      pid: event.pid,
    };
    const project = projectAt(await deps.projects.list(), place);
    if (project) {
      const sessionId = await openSession(deps, conversation, { project, place, archived: false });
      await this.#announce(sessionId);
      return sessionId;
    }
    await deps.db.write((tx) => saveConversation(tx, conversation));
    this.offersChanged.emit();
    return null;
  }

  /** Only the profile whose logs hold a conversation can go on with it. */
  async #agentOf({ agent, logFile }: HookEvent): Promise<string> {
    const { agents } = this.#sessions.deps;
    for (const candidate of [agents.find(agent), ...agents.all]) {
      if (logFile && candidate?.logs && isInside(await candidate.logs.folder(), logFile)) return candidate.id;
    }
    return agent;
  }
}
