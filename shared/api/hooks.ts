import { z } from 'zod';
import { Nothing, Time } from './common.ts';

/** The settings file of one agent or profile. */
export const HookFile = z.object({
  agent: z.string(),
  label: z.string(),
  path: z.string(),
  installed: z.boolean(),
  /** By this call. */
  changed: z.boolean(),
  /** Why the file was left alone. */
  problem: z.string().nullable(),
  /** What the user has yet to do. */
  note: z.string().nullable(),
});
export type HookFile = z.infer<typeof HookFile>;

export const Outbox = z.object({
  waiting: z.int(),
  oldestAt: Time.nullable(),
  failedCount: z.int(),
  /** The newest 100. One that is not given up on will be tried again by itself. */
  failed: z.array(
    z.object({
      id: z.int(),
      agent: z.string().nullable(),
      event: z.string().nullable(),
      at: Time,
      error: z.string(),
      givenUp: z.boolean(),
    }),
  ),
});
export type Outbox = z.infer<typeof Outbox>;

const files = { input: Nothing, output: z.array(HookFile) };

export const hooksApi = {
  files,
  install: { ...files, userOnly: true },
  uninstall: { ...files, userOnly: true },
  outbox: { input: Nothing, output: Outbox },
  /** One failed event, or all. */
  retry: { input: z.object({ id: z.int().optional() }), output: z.object({ retried: z.int() }) },
} as const;
