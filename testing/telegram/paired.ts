import { expect, onTestFinished } from 'vitest';
import type { Core } from '../core.ts';
import type { ChatMessage } from './chats.ts';
import { TelegramStandIn } from './server.ts';

/** The test fails if Crystal breaks one of the Bot API's rules. */
export async function startTelegram(): Promise<TelegramStandIn> {
  const telegram = await new TelegramStandIn().start();
  onTestFinished(async () => {
    await telegram.close();
    expect(telegram.broken).toEqual([]);
  });
  return telegram;
}

/** The address goes first, so that the token is never sent anywhere else. */
export async function connect(core: Core): Promise<TelegramStandIn> {
  const telegram = await startTelegram();
  await core.call('settings.set', { key: 'telegram.apiUrl', value: telegram.url });
  await core.call('settings.set', { key: 'telegramBotToken', value: telegram.token });
  return telegram;
}

/** The bot's one message that holds the text, once there is just one. */
export async function seen(telegram: TelegramStandIn, text: string): Promise<ChatMessage> {
  await expect.poll(() => telegram.shown(text), { message: `a message with "${text}"` }).toHaveLength(1);
  return telegram.shown(text)[0] as ChatMessage;
}

/** Resolves when Crystal has confirmed every update, and so has acted on it. */
export const heard = (telegram: TelegramStandIn): Promise<void> =>
  expect.poll(() => telegram.updates.waiting).toEqual([]);

export async function pair(core: Core, chatId?: number): Promise<TelegramStandIn> {
  const telegram = await connect(core);
  telegram.say(`/start ${(await core.call('telegram.pair', {})).code}`, { chatId });
  await seen(telegram, 'Paired.');
  return telegram;
}
