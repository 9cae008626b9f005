import electron from 'electron';
import Store from 'electron-store';
import originalFs from 'original-fs';
import { guardProcess } from '../owner/process-events.ts';
import { startDesktop } from './desktop.ts';

// No top-level await: Electron is not ready until this module has finished.
void startDesktop({
  electron,
  env: process.env,
  files: originalFs.promises,
  openSettingsFile: (options) => new Store<Record<string, unknown>>(options),
}).then((owner) => owner && guardProcess(owner));
