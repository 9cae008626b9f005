import { isAbsolute, relative } from 'node:path';
import type { ToolCall } from '../../../shared/api/requests.ts';
import { isInside } from '../../lib/paths.ts';

type Input = Record<string, unknown>;

const text = (value: unknown): string => (typeof value === 'string' ? value : '');

const linesOf = (value: unknown): string[] => (text(value) ? text(value).replace(/\n$/, '').split('\n') : []);

/** The lines that both sides begin and end with are context; the rest is the change. */
function changeLines(before: string[], after: string[]): string[] {
  const shortest = Math.min(before.length, after.length);
  let start = 0;
  while (start < shortest && before[start] === after[start]) start++;
  let end = 0;
  while (start + end < shortest && before.at(-1 - end) === after.at(-1 - end)) end++;
  return [
    ...before.slice(0, start).map((line) => ` ${line}`),
    ...before.slice(start, before.length - end).map((line) => `-${line}`),
    ...after.slice(start, after.length - end).map((line) => `+${line}`),
    ...after.slice(after.length - end).map((line) => ` ${line}`),
  ];
}

function otherInput(input: Input, ...shown: string[]): string {
  return Object.entries(input)
    .filter(([key]) => !shown.includes(key))
    .map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('\n');
}

const describedBy = (input: Input): string =>
  [text(input.description), otherInput(input, 'command', 'description')].filter(Boolean).join('\n');

/** Puts one of Claude's tool calls in the words that all agents share. */
export function describeTool(name: string, input: Input, cwd: string): ToolCall {
  const pathIn = (key: string): string => {
    const path = text(input[key]);
    return isAbsolute(path) && isInside(cwd, path) ? relative(cwd, path) || '.' : path;
  };
  const plain = (action: ToolCall['action'], key: string, subject = text(input[key])): ToolCall => ({
    name,
    action,
    subject,
    detail: otherInput(input, key),
    additions: 0,
    deletions: 0,
  });
  const change = (action: ToolCall['action'], key: string, lines: string[]): ToolCall => ({
    name,
    action,
    subject: pathIn(key),
    detail: lines.join('\n'),
    additions: lines.filter((line) => line.startsWith('+')).length,
    deletions: lines.filter((line) => line.startsWith('-')).length,
  });

  switch (name) {
    case 'Read':
      return plain('read', 'file_path', pathIn('file_path'));
    case 'Grep':
    case 'Glob':
      return plain('search', 'pattern');
    case 'WebSearch':
      return plain('search', 'query');
    case 'WebFetch':
      return plain('fetch', 'url');
    case 'Bash':
    case 'PowerShell':
      return { ...plain('run', 'command'), detail: describedBy(input) };
    case 'Agent':
    case 'Task':
      return plain('subagent', 'description');
    case 'Skill':
      return plain('other', 'skill');
    case 'Write':
      return change('create', 'file_path', changeLines([], linesOf(input.content)));
    case 'Edit':
      return change('edit', 'file_path', changeLines(linesOf(input.old_string), linesOf(input.new_string)));
    case 'NotebookEdit':
      return change('edit', 'notebook_path', changeLines([], linesOf(input.new_source)));
    default:
      return { name, action: 'other', subject: '', detail: otherInput(input), additions: 0, deletions: 0 };
  }
}
