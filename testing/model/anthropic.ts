import { type ErrorReply, type ModelApi, newId, paced } from './api.ts';
import type { Entry, Speech, ToolCall } from './conversation.ts';

/** Only what is read. Nothing is validated, so that whatever a newer Claude adds is accepted. */
interface Block {
  type: string;
  text?: string;
  is_error?: boolean;
  content?: string | Block[];
}

interface Request {
  model: string;
  stream?: boolean;
  tools?: { name?: string }[];
  messages?: { role: string; content?: string | Block[] }[];
}

type Event = { type: string } & Record<string, unknown>;

const REMINDER = /<system-reminder>[\s\S]*?<\/system-reminder>/g;
const COMPACTION = 'CRITICAL: Respond with TEXT ONLY';
const SIGNATURE = 'c2NyaXB0ZWQ=';

const blocksOf = (content: Block['content']): Block[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);

function entriesOf(role: string, block: Block): Entry[] {
  const text = block.text ?? '';
  if (role === 'assistant') return [{ role, text }];
  if (block.type === 'tool_result') {
    const output = blocksOf(block.content).map((part) => part.text ?? '');
    return [{ role: 'result', text: output.join(''), failed: block.is_error === true }];
  }
  if (role !== 'user') return [{ role: 'context', text }];
  // Reminders quote recent commit subjects, and with them earlier prompts, whose scripts must not run again.
  const reminders = (text.match(REMINDER) ?? []).map((reminder): Entry => ({ role: 'context', text: reminder }));
  const typed = text.replace(REMINDER, '').trim();
  return typed ? [...reminders, { role, text: typed }] : reminders;
}

function contentOf(block: Speech | ToolCall): object {
  if (block.kind === 'tool') return { type: 'tool_use', id: newId('toolu_'), name: block.name, input: block.input };
  const text = block.chunks.join('');
  return block.kind === 'text' ? { type: 'text', text } : { type: 'thinking', thinking: text, signature: SIGNATURE };
}

const stopReason = (blocks: (Speech | ToolCall)[]): string =>
  blocks.at(-1)?.kind === 'tool' ? 'tool_use' : 'end_turn';

const message = (model: string, content: object[], stop: string | null): object => ({
  id: newId('msg_'),
  type: 'message',
  role: 'assistant',
  model,
  content,
  stop_reason: stop,
  usage: { input_tokens: 100, output_tokens: 10 },
});

async function* deltasOf(block: Speech | ToolCall): AsyncIterable<object> {
  if (block.kind === 'tool') return yield { type: 'input_json_delta', partial_json: JSON.stringify(block.input) };
  for await (const chunk of paced(block)) yield { type: `${block.kind}_delta`, [block.kind]: chunk };
  if (block.kind === 'thinking') yield { type: 'signature_delta', signature: SIGNATURE };
}

async function* events(model: string, blocks: (Speech | ToolCall)[]): AsyncIterable<Event> {
  yield { type: 'message_start', message: message(model, [], null) };
  let index = -1;
  for (const [at, block] of blocks.entries()) {
    // Speech of one kind runs on in one block, as a real model's does.
    if (block.kind !== blocks[at - 1]?.kind) {
      const empty = block.kind === 'tool' ? { ...block, input: {} } : { ...block, chunks: [] };
      yield { type: 'content_block_start', index: ++index, content_block: contentOf(empty) };
    }
    for await (const delta of deltasOf(block)) yield { type: 'content_block_delta', index, delta };
    if (block.kind !== blocks[at + 1]?.kind) yield { type: 'content_block_stop', index };
  }
  yield { type: 'message_delta', delta: { stop_reason: stopReason(blocks) }, usage: { output_tokens: 10 } };
  yield { type: 'message_stop' };
}

const errorReply = (status: number, type: string, text: string, headers: ErrorReply['headers'] = {}): ErrorReply => ({
  status,
  headers: { 'x-should-retry': 'false', ...headers },
  body: { type: 'error', error: { type, message: text } },
});

/** Anthropic's Messages API, which Claude Code and OpenCode use. */
export const anthropic: ModelApi = {
  serves: (path) => path.endsWith('/messages'),

  read(body) {
    const { model, stream, tools = [], messages = [] } = body as Request;
    const history = messages.flatMap(({ role, content }) =>
      blocksOf(content).flatMap((block) => entriesOf(role, block)),
    );
    return {
      tools: tools.flatMap(({ name }) => name ?? []),
      history,
      compacting: history.findLast((entry) => entry.role !== 'context')?.text.includes(COMPACTION) ?? false,
      ...(stream
        ? { stream: (blocks) => events(model, blocks) }
        : { whole: (blocks) => message(model, blocks.map(contentOf), stopReason(blocks)) }),
    };
  },

  failure: (status) => errorReply(status, 'invalid_request_error', 'Scripted failure.'),

  limit: (resetsAt) =>
    errorReply(429, 'rate_limit_error', 'Usage limit reached.', {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': String(resetsAt),
    }),
};
