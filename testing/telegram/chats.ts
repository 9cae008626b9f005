import type { InlineKeyboardMarkup } from 'grammy/types';
import { BrokenRule, badRequest, checkedKeys, checkedText, checkLength, type Key } from './rules.ts';

export const BOT_ID = 7000000001;
const DELETABLE_SECONDS = 48 * 3600;

export interface ChatMessage {
  id: number;
  chatId: number;
  from: number;
  threadId: number | undefined;
  /** In seconds. */
  date: number;
  text: string;
  html: string;
  keys: Key[];
  silent: boolean;
  edits: number;
}

/** The parameters that the methods here read. */
export interface Call {
  chat_id: number;
  message_id: number;
  message_thread_id?: number;
  text: string;
  name: string;
  parse_mode?: string;
  reply_markup?: InlineKeyboardMarkup;
  disable_notification?: boolean;
}

/** A chat with a negative id is a group. */
export const wireOf = ({ id, chatId, from, threadId, date, text }: ChatMessage): object => ({
  message_id: id,
  date,
  text,
  from: { id: from, is_bot: from === BOT_ID, first_name: `User ${from}` },
  chat: chatId < 0 ? { id: chatId, type: 'supergroup', title: 'Agents' } : { id: chatId, type: 'private' },
  ...(threadId && { message_thread_id: threadId, is_topic_message: true }),
});

/** The bot's chats, and the methods that change them. */
export class Chats {
  messages: ChatMessage[] = [];
  /** Names by thread id. Null where the chat allows none. */
  topics: Map<number, string> | null = null;
  /** How far this clock is from the real one. */
  skewSeconds = 0;
  readonly #known = new Set<number>();
  #lastId = 100;

  get now(): number {
    return Math.floor(Date.now() / 1000) + this.skewSeconds;
  }

  add(about: Pick<ChatMessage, 'chatId' | 'from' | 'threadId' | 'text'> & Partial<ChatMessage>): ChatMessage {
    const message = { id: ++this.#lastId, date: this.now, html: '', keys: [], silent: false, edits: 0, ...about };
    this.#known.add(message.chatId);
    this.messages.push(message);
    return message;
  }

  sendMessage(call: Call): object {
    const { chat_id: chatId, message_thread_id: threadId, disable_notification: silent = false } = call;
    const content = this.#contentOf(call);
    if (!this.#known.has(chatId)) throw badRequest('chat not found');
    if (threadId !== undefined && !this.topics?.has(threadId)) throw badRequest('message thread not found');
    return wireOf(this.add({ chatId, threadId, from: BOT_ID, silent, ...content }));
  }

  editMessageText(call: Call): object {
    const content = this.#contentOf(call);
    const message = this.#find(call, 'edit');
    if (message.from !== BOT_ID) throw badRequest("message can't be edited");
    if (JSON.stringify([message.html, message.keys]) === JSON.stringify([content.html, content.keys])) {
      throw badRequest('message is not modified: specified new message content and reply markup are exactly the same');
    }
    return wireOf(Object.assign(message, content, { edits: message.edits + 1 }));
  }

  deleteMessage(call: Call): true {
    const message = this.#find(call, 'delete');
    if (this.now - message.date >= DELETABLE_SECONDS) throw new BrokenRule("message can't be deleted for everyone");
    this.messages = this.messages.filter((other) => other !== message);
    return true;
  }

  createForumTopic({ name }: Call): object {
    checkLength('name', name, 1, 128);
    if (!this.topics) throw badRequest('the chat is not a forum');
    // A topic's id is that of the service message that begins it.
    this.topics.set(++this.#lastId, name);
    return { message_thread_id: this.#lastId, name };
  }

  editForumTopic({ name, message_thread_id: threadId = 0 }: Call): true {
    checkLength('name', name, 0, 128);
    if (!this.topics?.has(threadId)) throw badRequest('TOPIC_ID_INVALID');
    this.topics.set(threadId, name);
    return true;
  }

  #contentOf({ text: html, parse_mode, reply_markup }: Call): Pick<ChatMessage, 'text' | 'html' | 'keys'> {
    return { text: checkedText(html, parse_mode), html, keys: checkedKeys(reply_markup) };
  }

  #find({ chat_id, message_id }: Call, verb: string): ChatMessage {
    const message = this.messages.find(({ id, chatId }) => id === message_id && chatId === chat_id);
    if (!message) throw badRequest(`message to ${verb} not found`);
    return message;
  }
}
