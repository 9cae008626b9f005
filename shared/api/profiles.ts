import { z } from 'zod';
import { limits } from '../limits.ts';
import { Line } from './common.ts';

/** An agent with an environment of its own, or, with no `agent`, an ACP agent that the user has added. */
export const Profile = z.object({
  name: z.string().regex(/^[a-z0-9][a-z0-9._-]{0,39}$/, 'must be up to 40 small letters, digits, dots and dashes'),
  agent: z.string().nullable().default(null),
  /** Of an added agent, its command line. Of a profile, the path of its program, where that is not the agent's own. */
  command: Line.trim().default(''),
  /** An empty value takes the variable away. A secret reads as `(set)`, and setting it to that keeps it. */
  env: z
    .record(
      z.string().regex(/^[A-Za-z_]\w*$/),
      z
        .string()
        .max(limits.settingChars)
        .regex(/^[^\0]*$/, 'holds a NUL'),
    )
    .default({}),
});
export type Profile = z.infer<typeof Profile>;
