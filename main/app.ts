import { mkdir, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ownerApi } from '../shared/api/owner.ts';
import type { Channel } from '../shared/rpc/wire.ts';
import { claudeAgent } from './agents/claude/index.ts';
import type { ClaudeDeps } from './agents/claude/installation.ts';
import { agentHandlers } from './agents/handlers.ts';
import { Agents } from './agents/registry.ts';
import type { Api, Handlers } from './api/handlers.ts';
import { serve } from './api/serve.ts';
import { Attachments, attachmentHandlers } from './attachments/store.ts';
import { commentHandlers } from './changes/comments/handlers.ts';
import { changeHandlers } from './changes/handlers.ts';
import { readMigrations } from './db/migrate.ts';
import { openDatabase } from './db/open.ts';
import { fileHandlers } from './files/handlers.ts';
import { worktreeTopicHandler } from './files/worktree-topic.ts';
import { createFolders } from './folders/folders.ts';
import { Git } from './git/runner.ts';
import { githubHandlers } from './github/handlers.ts';
import { type Log, openLog } from './home/log.ts';
import type { Home } from './home/paths.ts';
import { Jobs } from './jobs/jobs.ts';
import { Emitter } from './lib/emitter.ts';
import { Notifier } from './notifications/notifier.ts';
import { notificationsTopicHandler, watchingTopicHandler } from './notifications/topics.ts';
import { overviewHandlers } from './overview/handlers.ts';
import { Visits } from './overview/visits.ts';
import type { Platform } from './platform.ts';
import { childEnvironment } from './processes/environment.ts';
import { Supervisor } from './processes/supervisor.ts';
import { projectHandlers } from './projects/handlers.ts';
import { Projects } from './projects/store.ts';
import { conflictHandlers, conflictsTopicHandler } from './radar/handlers.ts';
import { Radar } from './radar/radar.ts';
import { rewindHandlers } from './rewind/handlers.ts';
import { recoverRewinds } from './rewind/rewind.ts';
import { runHandlers, runsTopicHandler } from './runs/handlers.ts';
import { Ports } from './runs/ports.ts';
import { Runs } from './runs/runs.ts';
import type { SessionDeps } from './sessions/deps.ts';
import { sessionHandlers, sessionTopicHandler } from './sessions/handlers.ts';
import { recover } from './sessions/recover.ts';
import { sourceOf } from './sessions/report.ts';
import { Sessions } from './sessions/sessions.ts';
import { SessionStore } from './sessions/store.ts';
import { settingsHandlers, settingsTopicHandler } from './settings/handlers.ts';
import { openSettings } from './settings/store.ts';
import { systemHandlers } from './system/handlers.ts';
import { recordOpen, wasEverOpened } from './system/opens.ts';
import { startTerminals, type TerminalFeature } from './terminals/feature.ts';
import { transcriptHandlers } from './transcript/handlers.ts';
import { TranscriptWriter } from './transcript/writer.ts';
import { turnHandlers } from './turns/handlers.ts';
import { Turns } from './turns/store.ts';
import { keyValueHandlers } from './ui-state/store.ts';
import { archiveHandlers, archiveTopicHandler } from './workspace/archive.ts';
import { workspaceTopicHandler } from './workspace/topic.ts';

export interface AppOptions {
  /** Already created and locked by the host. */
  home: Home;
  env: NodeJS.ProcessEnv;
  platform: Platform;
  owner: Handlers<typeof ownerApi>;
}

export interface App {
  log: Log;
  /** Serves the API on a channel until it closes. `sessionId` names the session that the client runs inside. */
  connect(channel: Channel, sessionId: string | null): void;
  /** Sessions with a turn or its set-up under way. */
  runningTurns(): number;
  /** How many terminals quitting would end, and how many of those run more than a prompt. */
  terminals(): { running: number; busy: number };
  /** Calls back whenever the turns or the terminals may have changed. Returns the function that stops listening. */
  onWork(listener: () => void): () => void;
  /** Notes in `app_opens` that the user opened a window. */
  recordOpen(): Promise<void>;
  /** Stops every turn and process, stores what they left, and closes the database. */
  close(): Promise<void>;
}

/** How long quitting waits for a database that another program has locked. */
const QUIT_PATIENCE_MS = 10_000;

async function buildParts({ home, env, platform }: AppOptions, log: Log): Promise<SessionDeps> {
  const environment = childEnvironment(env);
  const supervisor = new Supervisor({ home: home.root, watchdogScript: platform.watchdogScript, log });
  const scratch = join(home.root, 'tmp');
  await Promise.all([supervisor.endLeftovers(), rm(scratch, { recursive: true, force: true })]);
  await mkdir(scratch);

  const migrations = readMigrations(platform.migrations);
  const db = await openDatabase({ path: home.database, backups: home.backups, migrations });
  const settings = await openSettings({ home, env, platform }).catch(async (error) => {
    await db.close();
    throw error;
  });
  const claudeSettings: ClaudeDeps['settings'] = async () => ({
    executablePath: settings.get().claudeExecutablePath,
    apiKey: await settings.secret('anthropicApiKey'),
  });
  const agents = new Agents([claudeAgent({ supervisor, environment, settings: claudeSettings })]);

  return {
    home,
    userHome: env.HOME || homedir(),
    log,
    db,
    git: new Git(environment, scratch),
    files: platform.files,
    supervisor,
    environment,
    settings,
    agents,
    projects: new Projects(db),
    ports: new Ports(db),
    attachments: new Attachments(home.artifacts),
    turns: new Turns(db),
    transcript: new TranscriptWriter({ db, agents, log }),
    store: new SessionStore(db),
    events: new Emitter(),
  };
}

/** The features that keep something in memory. */
interface Features {
  sessions: Sessions;
  jobs: Jobs;
  terminals: TerminalFeature;
  runs: Runs;
  radar: Radar;
  notifier: Notifier;
  visits: Visits;
}

async function startFeatures({ platform }: AppOptions, parts: SessionDeps): Promise<Features> {
  const sessions = new Sessions(parts);
  const terminals = await startTerminals(sessions);
  const runs = new Runs(sessions, terminals.terminals);
  await recover(sessions);
  await recoverRewinds(sessions);
  const notifier = new Notifier({ ...parts, system: platform.notifier ?? null }, await sessions.list({ all: false }));
  return { sessions, jobs: new Jobs(), terminals, runs, radar: new Radar(parts), notifier, visits: new Visits(parts) };
}

async function buildApi({ env, platform, owner }: AppOptions, features: Features): Promise<Api> {
  const { sessions, jobs, terminals, runs, radar, notifier, visits } = features;
  const parts = sessions.deps;
  const { agents, attachments, db, projects, settings, store } = parts;
  const folders = createFolders(db);
  const sessionCalls = sessionHandlers(sessions);
  const firstRun = !(await wasEverOpened(db));
  return {
    calls: {
      agents: agentHandlers(agents, async (id) => (await projects.get(id)).path),
      archive: archiveHandlers(parts),
      attachments: attachmentHandlers(attachments),
      changes: changeHandlers(sessions, jobs),
      comments: commentHandlers(sessions),
      conflicts: conflictHandlers(radar, parts),
      files: fileHandlers(parts),
      folders: folders.handlers,
      github: githubHandlers(parts, jobs, sessionCalls.create),
      jobs: { cancel: ({ id }) => jobs.cancel(id).then(() => null) },
      overview: overviewHandlers(parts),
      owner,
      preferences: keyValueHandlers(db, 'user_preferences'),
      projects: projectHandlers({ ...parts, jobs, sessions }),
      rewind: rewindHandlers(sessions),
      runs: runHandlers(runs),
      sessions: sessionCalls,
      settings: settingsHandlers(settings),
      system: systemHandlers({ ...parts, platform, firstRun, banner: env.CRYSTAL_BANNER || null }),
      terminals: terminals.calls,
      transcript: transcriptHandlers({ db, agents, sourceOf: async (id) => sourceOf(await store.get(id)) }),
      turns: turnHandlers(parts),
      uiState: keyValueHandlers(db, 'ui_state'),
    },
    topics: {
      archive: archiveTopicHandler(parts),
      conflicts: conflictsTopicHandler(radar, { ...parts, basesMoved: new Emitter<number>() }),
      notifications: notificationsTopicHandler(notifier),
      runs: runsTopicHandler(runs),
      session: sessionTopicHandler(sessions),
      settings: settingsTopicHandler(settings),
      ...terminals.topics,
      visit: visits,
      watching: watchingTopicHandler(notifier),
      workspace: workspaceTopicHandler(sessions, jobs, folders),
      worktree: worktreeTopicHandler(parts),
    },
  };
}

/** The composition root. Throws a `Refusal` when the home cannot be opened. */
export async function startApp(options: AppOptions): Promise<App> {
  const { log, setVerbose, close: closeLog } = await openLog(options.home);
  const parts = await buildParts(options, log).catch(async (error) => {
    log.error({ err: error }, 'could not start');
    await closeLog();
    throw error;
  });
  const { attachments, db, settings, supervisor, transcript } = parts;
  setVerbose(settings.get().verboseLogging);
  settings.changes.on(({ verboseLogging }) => setVerbose(verboseLogging));

  const features = await startFeatures(options, parts);
  const { sessions, jobs, terminals, notifier, visits } = features;
  const api = await buildApi(options, features);
  attachments.removeOldDrafts().catch((error) => log.warn({ err: error }, 'old draft images could not be removed'));
  log.info({ version: options.platform.version }, 'started');

  async function close(): Promise<void> {
    const patience = setTimeout(() => db.stopWaitingForLocks(), QUIT_PATIENCE_MS);
    notifier.close();
    visits.close();
    await Promise.all([sessions.close(), jobs.cancelAll(), features.radar.close(), terminals.close()]);
    await supervisor.close();
    await transcript.close();
    await db.close();
    clearTimeout(patience);
    await closeLog();
  }
  let closing: Promise<void> | undefined;

  return {
    log,
    connect: (channel, sessionId) => serve(api, channel, { sessionId, log }),
    runningTurns: () => sessions.busyCount,
    terminals: () => terminals.terminals.mortal,
    onWork(listener) {
      const stops = [sessions.busyChanged.on(listener), terminals.terminals.changed.on(listener)];
      return () => {
        for (const stop of stops) stop();
      };
    },
    recordOpen: () => recordOpen(db, options.platform.version),
    close: () => (closing ??= close()),
  };
}
