import { z } from 'zod';
import { Done, Nothing } from './common.ts';

export const OwnerKind = z.enum(['desktop', 'server', 'background']);
export type OwnerKind = z.infer<typeof OwnerKind>;

/**
 * Calls about the process that owns the home. The host answers them, not the core.
 * They keep their shape from one protocol to the next, so that any Crystal can ask any other to leave.
 */
export const ownerApi = {
  status: {
    input: Nothing,
    output: z.object({ pid: z.int(), kind: OwnerKind, runningTurns: z.int(), busyTerminals: z.int() }),
  },
  /**
   * Shows the window and gives null, or gives the address of the page. `launchUrl` leads there once and holds no token,
   * because other users can read a browser's command line.
   */
  open: { input: Nothing, output: z.object({ url: z.string(), launchUrl: z.string() }).nullable(), userOnly: true },
  /** Answers as the owner begins to close. With `afterTurns`, that is once no turn runs and no terminal is busy, unless the caller has gone. */
  quit: { input: z.object({ afterTurns: z.boolean().default(false) }), output: Done, userOnly: true },
} as const;
