import { z } from 'zod';
import { Time } from './common.ts';

/** One window of an account's quota, such as five hours or a week. */
export const Quota = z.object({ label: z.string(), usedPercent: z.number(), resetsAt: Time.nullable() });
export type Quota = z.infer<typeof Quota>;
