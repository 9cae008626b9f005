import { z } from 'zod';
import { Done, Nothing } from './common.ts';

/** Calls about the process that owns the home. The host answers them, not the core. */
export const ownerApi = {
  status: {
    input: Nothing,
    output: z.object({ pid: z.int(), kind: z.enum(['desktop', 'server', 'background']), runningTurns: z.int() }),
  },
  /** Shows the window, or gives the address to open in a browser. */
  open: { input: Nothing, output: z.object({ url: z.string().nullable() }), userOnly: true },
  quit: { input: Nothing, output: Done, userOnly: true },
} as const;
