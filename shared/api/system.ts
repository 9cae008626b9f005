import { z } from 'zod';
import { Line, Nothing } from './common.ts';

export const SystemInfo = z.object({
  version: z.string(),
  /** As in Node's `process.platform`. */
  platform: z.string(),
  home: z.string(),
  userHome: z.string(),
  firstRun: z.boolean(),
  runningAsRoot: z.boolean(),
  /** The host has the system's folder dialog. Without it, browse with `listFolders`. */
  canPickFolder: z.boolean(),
  /** A line to keep in view, from `$CRYSTAL_BANNER`. The demo says with it that its replies are scripted. */
  banner: z.string().nullable(),
});
export type SystemInfo = z.infer<typeof SystemInfo>;

export const Check = z.object({ name: z.string(), ok: z.boolean(), detail: z.string() });
export type Check = z.infer<typeof Check>;

export const systemApi = {
  info: { input: Nothing, output: SystemInfo },
  /** Checks of git, each agent, the store and the tools. The database is read whole, which can take a while. */
  doctor: { input: Nothing, output: z.object({ ok: z.boolean(), checks: z.array(Check) }) },
  /** Where the key to the stored secrets is kept. Asking may wake the system's keyring. */
  secretStorage: { input: Nothing, output: z.object({ kind: z.enum(['keyring', 'file']), detail: z.string() }) },
  /** Null when the user cancels. */
  pickFolder: { input: Nothing, output: z.string().nullable(), userOnly: true },
  /** The folders inside `path`; an empty path or a leading `~` is the user's home. */
  listFolders: {
    input: z.object({ path: Line }),
    output: z.object({
      path: z.string(),
      parent: z.string().nullable(),
      folders: z.array(z.object({ name: z.string(), path: z.string(), repository: z.boolean() })),
    }),
  },
} as const;
