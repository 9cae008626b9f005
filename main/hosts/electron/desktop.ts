import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { toFailure } from '../../../shared/refusal.ts';
import { createHome, locateHome } from '../../home/paths.ts';
import type { Platform } from '../../platform.ts';
import { locateInstallation } from '../installation.ts';
import { takeOverHome } from '../owner/claim.ts';
import { type Owner, startOwner } from '../owner/owner.ts';
import { describeWork } from '../owner/work.ts';
import { createDialogs, type Dialogs } from './dialogs.ts';
import type { ElectronApi } from './electron-api.ts';
import { MainWindow } from './main-window.ts';
import { setMenuBar } from './menus.ts';
import { createNotifier } from './notifications.ts';
import { denyPermissions } from './page-guards.ts';
import { registerPageScheme, servePage } from './page-scheme.ts';
import { windowStartup } from './startup.ts';

export interface DesktopOptions extends Pick<Platform, 'files' | 'openSettingsFile'> {
  electron: ElectronApi;
  env: NodeJS.ProcessEnv;
  system?: NodeJS.Platform;
}

/** False when another desktop app has this home, which Electron then tells. Electron's lock is one per `userData`. */
function becomeSingleInstance({ app }: ElectronApi, env: NodeJS.ProcessEnv): boolean {
  if (env.CRYSTAL_HOME) {
    const home = locateHome(env);
    const userData = join(home.root, 'electron');
    createHome(home);
    // `setPath` throws for a folder that does not exist.
    mkdirSync(userData, { recursive: true });
    app.setPath('userData', userData);
  }
  return app.requestSingleInstanceLock();
}

/** Holds every quit back until the user has agreed to stop any turns, and the core has closed. */
function quitThrough({ app }: ElectronApi, owner: Owner, dialogs: Dialogs): void {
  let asking = false;
  async function holdBack(event: { preventDefault(): void }): Promise<void> {
    event.preventDefault();
    if (asking) return;
    asking = true;
    const work = describeWork({ runningTurns: owner.app.runningTurns(), busyTerminals: owner.app.terminals().busy });
    if (!work || (await dialogs.confirmQuit(work))) owner.quit();
    else asking = false;
  }
  app.on('before-quit', holdBack);
  void owner.closed.then(() => app.off('before-quit', holdBack).quit());
}

async function open({
  electron,
  env,
  files,
  openSettingsFile,
  system = process.platform,
}: DesktopOptions): Promise<Owner> {
  const { app } = electron;
  const { renderer, preload, ...installed } = locateInstallation();
  const isMac = system === 'darwin';
  const pageUrl = servePage(electron, renderer);
  denyPermissions(electron, pageUrl);

  const window = new MainWindow(electron, { pageUrl, preload, closingQuits: !isMac });
  const dialogs = createDialogs(electron, () => window.reveal());
  setMenuBar(electron, isMac, (command) => window.command(command));
  app.on('second-instance', () => window.show());
  app.on('activate', () => window.show());
  const startup = windowStartup(window.reveal(), pageUrl, dialogs);

  const home = locateHome(env);
  const owner = await startOwner({
    kind: 'desktop',
    home,
    env,
    startup,
    lock: await takeOverHome(home, env, dialogs.offerToStop),
    platform: {
      ...installed,
      files,
      openSettingsFile,
      pickFolder: dialogs.pickFolder,
      speaksAloud: true,
      async holdAwake() {
        const id = electron.powerSaveBlocker.start('prevent-app-suspension');
        return () => void electron.powerSaveBlocker.stop(id);
      },
      notifier: createNotifier(electron, system, () => window.reveal()),
    },
    createFront(core) {
      startup.done();
      return window.attach(core);
    },
  });
  // With a listener, Electron no longer quits when the last window closes.
  app.on('window-all-closed', () => {});
  quitThrough(electron, owner, dialogs);
  return owner;
}

/** Call before Electron is ready. Gives null when the app has quit instead of opening. */
export async function startDesktop(options: DesktopOptions): Promise<Owner | null> {
  const { electron, env } = options;
  const { app, dialog } = electron;
  try {
    if (becomeSingleInstance(electron, env)) {
      registerPageScheme(electron);
      await app.whenReady();
      return await open(options);
    }
    app.quit();
  } catch (error) {
    const { code, message, detail } = toFailure(error);
    // Before `ready`, Linux would print this instead of showing it.
    await app.whenReady();
    if (code !== 'cancelled') dialog.showErrorBox('Crystal cannot start', detail ? `${message}\n\n${detail}` : message);
    app.exit(code === 'cancelled' ? 0 : 1);
  }
  return null;
}
