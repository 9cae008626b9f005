import { z } from 'zod';
import { type Entry, Todo } from '../../../../shared/api/transcript.ts';
import type { ReadEntry } from '../../common/agent.ts';
import { Fields, notice, readEntries, Text, TextOrNull, todoList, toolResult, warning } from '../../common/entries.ts';
import { describeTool } from './tools.ts';

const Block = z.object({
  type: Text,
  text: Text,
  thinking: Text,
  id: Text,
  name: Text,
  input: Fields,
  tool_use_id: Text,
  content: z.unknown().optional(),
  is_error: z.boolean().default(false).catch(false),
});
type Block = z.infer<typeof Block>;

export const Content = z.preprocess(
  (given) => (typeof given === 'string' ? [{ type: 'text', text: given }] : given),
  z.array(Block),
);

export const textOfBlocks = (blocks: Block[]): string =>
  blocks
    .map((block) => block.text)
    .join('\n')
    .trim();

const Message = z.object({
  type: z.string(),
  subtype: Text,
  parent_tool_use_id: TextOrNull,
  error: TextOrNull,
  message: z.object({ content: Content.catch([]) }).catch({ content: [] }),
  tool_use_result: Fields,
  /** Present only in lines of Claude's own log file. */
  parentUuid: z.unknown().optional(),
  /** The log's name for `tool_use_result`. */
  toolUseResult: Fields,
  tool_use_id: TextOrNull,
  status: Text,
  summary: Text,
  content: Text,
  level: Text,
  attempt: z.number().default(1).catch(1),
  outcome: Text,
  hook_name: Text,
  output: Text,
});
type Message = z.infer<typeof Message>;

/** Matches the log line for a prompt that the user typed in the middle of a turn. */
export const Interjection = z.object({
  attachment: z.object({ type: z.literal('queued_command'), commandMode: z.literal('prompt'), prompt: Content }),
});

const Status = Todo.shape.status.catch(null);
const TodoList = z.array(z.object({ content: Text, status: Status })).catch([]);
const Blocks = z.array(Block).catch([]);
const CreatedTask = z.object({ id: z.string(), subject: z.string() });

/** Message types that appear in the raw view but not in the transcript. */
const BOOKKEEPING = new Set([
  'result',
  'rate_limit_event',
  'command_lifecycle',
  'tool_progress',
  'tool_use_summary',
  'auth_status',
  'prompt_suggestion',
  'keep_alive',
]);

/** Tools that appear as a request card or in the to-do list, and not as tool calls. */
const SHOWN_ANOTHER_WAY = new Set(['AskUserQuestion', 'ExitPlanMode', 'TaskCreate', 'TaskList', 'TaskGet']);

function readToolUse({ id, name, input }: Block, cwd: string): Entry[] {
  if (name === 'TodoWrite') {
    return todoList(TodoList.parse(input.todos).map(({ content, status }) => ({ text: content, status })));
  }
  if (name === 'TaskUpdate') {
    const todo = {
      id: Text.parse(input.taskId),
      text: TextOrNull.parse(input.subject),
      status: Status.parse(input.status),
    };
    return [{ kind: 'todos', replace: false, todos: [todo] }];
  }
  return SHOWN_ANOTHER_WAY.has(name) ? [] : [{ kind: 'tool', toolId: id, tool: describeTool(name, input, cwd) }];
}

function readAssistant({ message, error, parent_tool_use_id }: Message, cwd: string): Entry[] {
  // An error in the main conversation is shown as the turn's failure instead, with its remedy.
  if (error && !parent_tool_use_id) return [];
  return message.content.flatMap((block): Entry[] => {
    if (block.type === 'tool_use') return readToolUse(block, cwd);
    if (block.thinking.trim()) return [{ kind: 'thinking', text: block.thinking }];
    if (!block.text.trim()) return [];
    return error ? warning(block.text) : [{ kind: 'assistant', text: block.text }];
  });
}

function resultText(content: unknown): string {
  if (typeof content === 'string') return content;
  return Blocks.parse(content)
    .map((block) => (block.type === 'text' ? block.text : `[${block.type}]`))
    .join('\n');
}

const readResult = ({ tool_use_id, content, is_error }: Block): Entry =>
  toolResult(tool_use_id, resultText(content).replace(/^<tool_use_error>(.*)<\/tool_use_error>$/s, '$1'), is_error);

/** Reads what the user typed in Claude's TUI. Claude logs its commands and their output as tagged prompts. */
function readTyped(blocks: Block[]): Entry[] {
  const text = textOfBlocks(blocks);
  const command = /^<command-.*?(\/[^<]+)<\/command-name>/s.exec(text)?.[1];
  if (command) return notice(`You ran ${command}.`);
  if (/^\[Request interrupted by user[^\]]*\]$/.test(text)) return notice('You interrupted the agent.');
  const prompt = text.replace(/^<bash-input>(.*)<\/bash-input>$/s, '! $1');
  if (!prompt || /^<(local-command|bash|task|system)-/.test(prompt)) return [];
  return [{ kind: 'user', text: prompt, attachments: [], plan: false }];
}

/** Reads only tool results and what was typed in the TUI, because Crystal stores its own prompts separately. */
function readUser({ message, parentUuid, tool_use_result: outcome, toolUseResult }: Message): Entry[] {
  const typed = parentUuid !== undefined && message.content.every((block) => block.type !== 'tool_result');
  if (typed) return readTyped(message.content);
  // The subagent has only started. Its result arrives later, as a `task_notification`.
  if (outcome.status === 'async_launched') return [];
  const given = outcome.task ?? toolUseResult.task;
  const task = given ? CreatedTask.safeParse(given).data : null;
  if (task && !Fields.parse(given).status) {
    return [{ kind: 'todos', replace: false, todos: [{ id: task.id, text: task.subject, status: 'pending' }] }];
  }
  return message.content.filter((block) => block.type === 'tool_result').map(readResult);
}

function readSystem(message: Message): Entry[] {
  const { subtype, tool_use_id: toolId, content } = message;
  switch (subtype) {
    case 'compact_boundary':
      return notice('The context was compacted.');
    case 'api_retry':
      return notice(
        `The model did not answer (${message.error ?? 'no reply'}). Trying again: attempt ${message.attempt}.`,
      );
    case 'task_notification':
      return toolId ? [toolResult(toolId, message.summary, message.status === 'failed')] : [];
    case 'local_command_output':
      return content ? [{ kind: 'assistant', text: content }] : [];
    case 'informational':
      return message.level === 'warning' ? warning(content) : message.level === 'info' ? [] : notice(content);
    case 'model_refusal_fallback':
    case 'model_refusal_no_fallback':
      return content ? warning(content) : [];
    case 'hook_response':
      return message.outcome === 'error' ? warning(`Claude's ${message.hook_name} hook failed.`, message.output) : [];
    default:
      return [];
  }
}

function entriesOf(message: Message, cwd: string): Entry[] | null {
  switch (message.type) {
    case 'assistant':
      return readAssistant(message, cwd);
    case 'user':
      return readUser(message);
    case 'system':
      return readSystem(message);
    case 'conversation_reset':
      return notice('The context was cleared.');
    default:
      return BOOKKEEPING.has(message.type) ? [] : null;
  }
}

export function readClaudeMessage(stored: unknown, cwd: string): ReadEntry[] | null {
  const message = Message.safeParse(stored).data;
  if (!message) return null;
  const typed = message.type === 'attachment' && Interjection.safeParse(stored).data?.attachment.prompt;
  return readEntries(typed ? readTyped(typed) : entriesOf(message, cwd), message.parent_tool_use_id);
}
