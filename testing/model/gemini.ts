import { type ModelApi, paced } from './api.ts';
import type { Entry, Speech, ToolCall } from './conversation.ts';

interface Part {
  text?: string;
  thought?: boolean;
  functionCall?: { name: string; args: unknown };
  functionResponse?: unknown;
}

interface Request {
  tools?: { functionDeclarations?: { name: string }[] }[];
  contents?: { role: string; parts: Part[] }[];
}

const entryOf = (role: string, { text = '', functionResponse }: Part): Entry => ({
  role: functionResponse ? 'result' : role === 'model' ? 'assistant' : 'user',
  text,
});

const partOf = (block: Speech | ToolCall, text?: string): Part =>
  block.kind === 'tool'
    ? { functionCall: { name: block.name, args: block.input } }
    : { text: text ?? block.chunks.join(''), ...(block.kind === 'thinking' && { thought: true }) };

const candidate = (parts: Part[], finishReason?: 'STOP'): object => ({
  candidates: [{ content: { role: 'model', parts }, finishReason }],
  usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
});

async function* events(blocks: (Speech | ToolCall)[]): AsyncIterable<object> {
  for (const block of blocks) {
    if (block.kind === 'tool') yield candidate([partOf(block)]);
    else for await (const text of paced(block)) yield candidate([partOf(block, text)]);
  }
  yield candidate([{ text: '' }], 'STOP');
}

/** Google's API, which Gemini CLI uses. */
export const gemini: ModelApi = {
  serves: (path) => /generateContent$/i.test(path),

  read(body, path) {
    const { tools = [], contents = [] } = body as Request;
    const whole = (blocks: (Speech | ToolCall)[]): object =>
      candidate(
        blocks.map((block) => partOf(block)),
        'STOP',
      );
    return {
      tools: tools.flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
      history: contents.flatMap(({ role, parts }) => parts.map((part) => entryOf(role, part))),
      compacting: false,
      ...(path.includes('stream') ? { stream: events } : { whole }),
    };
  },

  failure: (status) => ({ status, headers: {}, body: { error: { code: status, message: 'Scripted failure.' } } }),

  limit: (resetsAt) => ({
    status: 429,
    headers: {},
    body: {
      error: {
        code: 429,
        status: 'RESOURCE_EXHAUSTED',
        message: `Usage limit reached. Your quota will reset after ${Math.ceil(resetsAt - Date.now() / 1000)}s.`,
        details: [
          {
            '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
            violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }],
          },
        ],
      },
    },
  }),
};
