import type { systemApi } from '../../shared/api/system.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Handlers } from '../api/handlers.ts';
import type { Platform } from '../platform.ts';
import { type DoctorDeps, examine } from './doctor.ts';
import { listFolders } from './folders.ts';

interface Deps extends DoctorDeps {
  userHome: string;
  platform: Platform;
  firstRun: boolean;
  banner: string | null;
}

export function systemHandlers(deps: Deps): Handlers<typeof systemApi> {
  const { home, userHome, platform, firstRun, banner, settings } = deps;
  return {
    info: async () => ({
      version: platform.version,
      platform: process.platform,
      home: home.root,
      userHome,
      firstRun,
      runningAsRoot: process.getuid?.() === 0,
      canPickFolder: platform.pickFolder !== null,
      banner,
    }),
    doctor: () => examine(deps),
    secretStorage: () => settings.secretStorage(),
    listFolders: ({ path }) => listFolders(path, userHome),
    async pickFolder() {
      if (!platform.pickFolder)
        throw new Refusal('no_dialog', 'There is no folder dialog here. Type the path instead.');
      return platform.pickFolder();
    },
  };
}
