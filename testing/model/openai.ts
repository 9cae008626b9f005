import { type ModelApi, newId, paced } from './api.ts';
import type { Entry, Speech, ToolCall } from './conversation.ts';

interface Item {
  type?: string;
  role?: string;
  content?: string | { text?: string }[];
}

interface Request {
  tools?: { type: string; name?: string; tools?: { name: string }[] }[];
  input?: Item[];
}

const COMPACTION = 'CONTEXT CHECKPOINT COMPACTION';

function entriesOf({ type, role, content }: Item): Entry[] {
  if (type?.endsWith('_output')) return [{ role: 'result', text: '' }];
  const parts = typeof content === 'string' ? [{ text: content }] : (content ?? []);
  return parts.map(({ text = '' }) => ({ role: role === 'user' || role === 'assistant' ? role : 'context', text }));
}

/** Speech of one kind is one item, as a real model's is. */
function runsOf(blocks: (Speech | ToolCall)[]): (Speech[] | ToolCall)[] {
  const runs: (Speech[] | ToolCall)[] = [];
  for (const block of blocks) {
    const last = runs.at(-1);
    if (block.kind === 'tool') runs.push(block);
    else if (Array.isArray(last) && last[0]?.kind === block.kind) last.push(block);
    else runs.push([block]);
  }
  return runs;
}

async function* speak(run: Speech[]): AsyncIterable<object> {
  const text = run.flatMap((block) => block.chunks).join('');
  if (run[0]?.kind === 'thinking') {
    const item = { type: 'reasoning', id: newId('rs_'), summary: [{ type: 'summary_text', text }] };
    return yield { type: 'response.output_item.done', item };
  }
  const item = { type: 'message', id: newId('msg_'), role: 'assistant', content: [] };
  yield { type: 'response.output_item.added', item };
  for (const block of run) {
    for await (const delta of paced(block)) yield { type: 'response.output_text.delta', item_id: item.id, delta };
  }
  yield { type: 'response.output_item.done', item: { ...item, content: [{ type: 'output_text', text }] } };
}

async function* events(blocks: (Speech | ToolCall)[]): AsyncIterable<object> {
  const id = newId('resp_');
  yield { type: 'response.created', response: { id } };
  for (const run of runsOf(blocks)) {
    if (Array.isArray(run)) yield* speak(run);
    else {
      const [name, namespace] = run.name.split('.').reverse();
      const call = { call_id: newId('call_'), name, namespace, arguments: JSON.stringify(run.input) };
      yield { type: 'response.output_item.done', item: { type: 'function_call', ...call } };
    }
  }
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  yield { type: 'response.completed', response: { id, usage } };
}

/** OpenAI's Responses API, which Codex uses, and always streams. */
export const openai: ModelApi = {
  serves: (path) => path.endsWith('/responses'),

  read(body) {
    const { tools = [], input = [] } = body as Request;
    const history = input.flatMap(entriesOf);
    return {
      tools: tools.flatMap(
        ({ name, type, tools: inside }) => inside?.map((tool) => `${name}.${tool.name}`) ?? name ?? type,
      ),
      history,
      compacting: history.at(-1)?.text.includes(COMPACTION) ?? false,
      stream: events,
    };
  },

  failure: (status) => ({ status, headers: {}, body: { error: { message: 'Scripted failure.' } } }),

  limit: (resetsAt) => ({
    status: 429,
    headers: {
      'x-codex-primary-used-percent': '100',
      'x-codex-primary-window-minutes': '300',
      'x-codex-primary-reset-at': String(resetsAt),
    },
    body: { error: { type: 'usage_limit_reached', plan_type: 'plus', resets_at: resetsAt } },
  }),
};
