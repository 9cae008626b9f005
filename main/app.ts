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
import { changeHandlers } from './changes/handlers.ts';
import { readMigrations } from './db/migrate.ts';
import { openDatabase } from './db/open.ts';
import { fileHandlers } from './files/handlers.ts';
import { Git } from './git/runner.ts';
import { type Log, openLog } from './home/log.ts';
import type { Home } from './home/paths.ts';
import { Jobs } from './jobs/jobs.ts';
import { Emitter } from './lib/emitter.ts';
import type { Platform } from './platform.ts';
import { childEnvironment } from './processes/environment.ts';
import { Supervisor } from './processes/supervisor.ts';
import { projectHandlers } from './projects/handlers.ts';
import { Projects } from './projects/store.ts';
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
import { transcriptHandlers } from './transcript/handlers.ts';
import { TranscriptWriter } from './transcript/writer.ts';
import { turnHandlers } from './turns/handlers.ts';
import { Turns } from './turns/store.ts';
import { keyValueHandlers } from './ui-state/store.ts';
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
  /** Calls back whenever that number changes. Returns the function that stops listening. */
  onRunningTurns(listener: (count: number) => void): () => void;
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
    attachments: new Attachments(home.artifacts),
    turns: new Turns(db),
    transcript: new TranscriptWriter({ db, agents, log }),
    store: new SessionStore(db),
    events: new Emitter(),
  };
}

async function buildApi({ env, platform, owner }: AppOptions, sessions: Sessions, jobs: Jobs): Promise<Api> {
  const parts = sessions.deps;
  const { agents, attachments, db, projects, settings, store, turns } = parts;
  const firstRun = !(await wasEverOpened(db));
  return {
    calls: {
      agents: agentHandlers(agents, async (id) => (await projects.get(id)).path),
      attachments: attachmentHandlers(attachments),
      changes: changeHandlers(sessions),
      files: fileHandlers(parts),
      jobs: { cancel: ({ id }) => jobs.cancel(id).then(() => null) },
      owner,
      preferences: keyValueHandlers(db, 'user_preferences'),
      projects: projectHandlers({ ...parts, jobs, sessions }),
      sessions: sessionHandlers(sessions),
      settings: settingsHandlers(settings),
      system: systemHandlers({ ...parts, platform, firstRun, banner: env.CRYSTAL_BANNER || null }),
      transcript: transcriptHandlers({ db, agents, sourceOf: async (id) => sourceOf(await store.get(id)) }),
      turns: turnHandlers(turns),
      uiState: keyValueHandlers(db, 'ui_state'),
    },
    topics: {
      session: sessionTopicHandler(sessions),
      settings: settingsTopicHandler(settings),
      workspace: workspaceTopicHandler(sessions, jobs),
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

  const sessions = new Sessions(parts);
  const jobs = new Jobs();
  await recover(sessions);
  const api = await buildApi(options, sessions, jobs);
  attachments.removeOldDrafts().catch((error) => log.warn({ err: error }, 'old draft images could not be removed'));
  log.info({ version: options.platform.version }, 'started');

  async function close(): Promise<void> {
    const patience = setTimeout(() => db.stopWaitingForLocks(), QUIT_PATIENCE_MS);
    await Promise.all([sessions.close(), jobs.cancelAll()]);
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
    onRunningTurns: (listener) => sessions.busyChanged.on(listener),
    recordOpen: () => recordOpen(db, options.platform.version),
    close: () => (closing ??= close()),
  };
}
