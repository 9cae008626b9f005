import { z } from 'zod';
import { Nothing, Time } from './common.ts';

export const TelegramStatus = z.object({
  /** `retrying` mends by itself when it can. `refused` needs another token. */
  state: z.enum(['off', 'connecting', 'connected', 'retrying', 'refused']),
  /** The cause and the way out, when it is `retrying` or `refused`. */
  problem: z.string().nullable(),
  /** The bot's user name. */
  bot: z.string().nullable(),
  /** The one user who is obeyed. `group` is null in a private chat. */
  paired: z.object({ user: z.string(), group: z.string().nullable(), at: Time }).nullable(),
  /** When the code that can be used now expires. */
  pairingUntil: Time.nullable(),
});
export type TelegramStatus = z.infer<typeof TelegramStatus>;

export const PairingCode = z.object({ code: z.string(), bot: z.string(), link: z.string(), expiresAt: Time });
export type PairingCode = z.infer<typeof PairingCode>;

export const telegramApi = {
  /** Waits for the first try at connecting. */
  status: { input: Nothing, output: TelegramStatus },
  /** Replaces any earlier code. Whoever sends it to the bot takes the place of the paired user. */
  pair: { input: Nothing, output: PairingCode, userOnly: true },
  unpair: { input: Nothing, output: TelegramStatus, userOnly: true },
} as const;

export const telegramTopic = { params: Nothing, state: TelegramStatus, event: TelegramStatus } as const;
