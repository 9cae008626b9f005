import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { styleText } from 'node:util';
import type { Command } from 'commander';
import type { Note, Summary } from '../../../../shared/api/memory.ts';
import { limits } from '../../../../shared/limits.ts';
import { noteTypes } from '../../../../shared/memory.ts';
import { Refusal } from '../../../../shared/refusal.ts';
import { someOf } from '../../../lib/text.ts';
import { wholeNumber } from '../arguments.ts';
import { type Context, isUnknownProject } from '../context.ts';
import { indent, shortTime, table } from '../layout.ts';
import { safeLine, safeText } from '../safe-text.ts';
import { textArgument } from '../stdin.ts';
import { addMemoryFileCommands } from './memory-files.ts';

interface Options {
  project?: string;
  type?: string;
  limit: number;
}

const PROJECT = [
  '--project <project>',
  'default: the one around the working folder. Any other name is a memory of its own',
] as const;
const TYPE = ['--type <type>', `${noteTypes.join(', ')}, or a word of your own`] as const;

/** Paths are relative to here, which the core does not know. */
async function memoryRef(context: Context, ref: string | undefined): Promise<string> {
  const isPath = ref !== undefined && /^\.\.?($|[\\/])/.test(ref);
  if (ref?.trim() && !isPath && !existsSync(ref)) return ref;
  try {
    return String((await context.project(ref)).id);
  } catch (error) {
    if (ref === undefined || !isUnknownProject(error)) throw error;
    return isPath ? resolve(ref) : ref;
  }
}

function noteText(note: Note, whole: boolean): string {
  const from = note.sessionName && `${safeLine(note.sessionName, 40)}${note.turn ? `, turn ${note.turn}` : ''}`;
  const facts = [
    `#${note.id}`,
    safeLine(note.type),
    note.pinned && 'pinned',
    note.rewound && 'rewound',
    shortTime(note.createdAt),
    from,
  ];
  const heading = `${styleText('bold', safeLine(note.title, whole ? limits.noteTitleChars : 100))}  ${styleText('dim', facts.filter(Boolean).join(' · '))}`;
  const narrative = whole ? safeText(note.narrative) : safeLine(note.narrative, 200);
  return narrative ? `${heading}\n${indent(narrative)}` : heading;
}

const notesText = (notes: Note[], none: string): string =>
  notes.map((note) => noteText(note, false)).join('\n') || none;

function summaryText({ sessionName, updatedAt, hidden, request, completed, files, nextSteps }: Summary): string {
  const parts = Object.entries({ Asked: request, Done: completed, Files: someOf(files), Left: nextSteps });
  return [
    `${styleText('bold', safeLine(sessionName, 60))}  ${styleText('dim', `${shortTime(updatedAt)}${hidden ? ' · hidden' : ''}`)}`,
    ...parts.flatMap(([name, text]) => (text ? `  ${name}: ${safeLine(text, 300)}` : [])),
  ].join('\n');
}

async function paged<Row>(
  limit: number,
  page: (at: { offset: number; limit: number }) => Promise<Row[]>,
): Promise<Row[]> {
  const rows: Row[] = [];
  while (rows.length < limit) {
    const more = await page({ offset: rows.length, limit: Math.min(limit - rows.length, limits.pageRows) });
    rows.push(...more);
    if (more.length < limits.pageRows) break;
  }
  return rows;
}

function addNoteCommands(memory: Command, context: Context): void {
  const { output } = context;
  const byId = (name: string, description: string): Command =>
    memory.command(name).argument('<id>', "the note's number", wholeNumber(1)).description(description);
  const show = (note: Note): void => output.result(note, () => noteText(note, true));

  byId('show', 'print a note whole')
    .option(...PROJECT)
    .action(async (id: number, options: Options) => {
      const [note] = await context.call('memory.read', {
        project: await memoryRef(context, options.project),
        ids: [id],
      });
      if (!note) throw new Refusal('unknown_note', `This memory has no note ${id}. Name its project with --project.`);
      show(note);
    });
  byId('edit', 'change a note')
    .option('--title <title>')
    .option('--narrative <text>')
    .option(...TYPE)
    .action(async (id: number, changes: { title?: string; narrative?: string; type?: string }) => {
      if (Object.keys(changes).length === 0) throw new Refusal('usage', 'Give --title, --narrative or --type.');
      const narrative = changes.narrative && (await textArgument(changes.narrative));
      show(await context.call('memory.edit', { id, ...changes, narrative }));
    });
  for (const [name, pinned, description] of [
    ['pin', true, 'give a note to every new session'],
    ['unpin', false, 'give a note only where it is relevant'],
  ] as const) {
    byId(name, description).action(async (id: number) => show(await context.call('memory.edit', { id, pinned })));
  }
  byId('delete', 'delete a note').action(async (id: number) => {
    await context.call('memory.delete', { id });
    output.result(
      { id },
      () => `Deleted note ${id}. "crystalctl memory restore ${id}" brings it back until Crystal quits.`,
    );
  });
  byId('restore', 'take back a delete').action(async (id: number) =>
    show(await context.call('memory.restore', { id })),
  );
}

function addContextCommands(memory: Command, context: Context): void {
  const { output } = context;
  memory
    .command('context [prompt]')
    .description('print what a new session is told')
    .option(...PROJECT)
    .action(async (typed: string | undefined, options: Options) => {
      const [prompt, project] = [await textArgument(typed ?? ''), await memoryRef(context, options.project)];
      const result = await context.call('memory.context', { project, prompt });
      output.result(result, () => safeText(result.text));
      if (!result.text) output.note('A new session is told nothing: the memory is empty, or turned off.');
    });
  memory
    .command('given <session>')
    .description('print what a session was told')
    .action(async (ref: string) => {
      const given = await context.call('memory.given', { sessionId: (await context.session(ref)).id });
      output.result(given, () => safeText(given.map(({ text }) => text).join('\n\n')) || 'It was given no notes.');
    });
  for (const [name, enabled] of [
    ['on', true],
    ['off', false],
  ] as const) {
    memory
      .command(name)
      .description(`give a project's new sessions ${enabled ? 'its' : 'no'} notes`)
      .option('--project <project>', 'default: the one around the working folder')
      .action(async (options: Options) => {
        const { id } = await context.project(options.project);
        await context.call('memory.setContext', { project: String(id), enabled });
        output.result({ enabled }, () => `New sessions are given ${enabled ? 'the' : 'no'} notes.`);
      });
  }
  memory
    .command('summaries')
    .description("list the sessions' summaries, newest first")
    .option(...PROJECT)
    .option('--limit <n>', 'how many to print', wholeNumber(1), 20)
    .action(async (options: Options) => {
      const project = await memoryRef(context, options.project);
      const summaries = await paged(options.limit, (at) => context.call('memory.summaries', { project, ...at }));
      output.result(summaries, () => summaries.map(summaryText).join('\n') || 'No session has ended a turn yet.');
    });
  for (const [name, hidden] of [
    ['hide', true],
    ['unhide', false],
  ] as const) {
    memory
      .command(`${name} <session>`)
      .description(`${hidden ? 'keep' : 'no longer keep'} a session's summary from new sessions`)
      .action(async (ref: string) => {
        const { id: sessionId } = await context.session(ref);
        await context.call('memory.hideSummary', { sessionId, hidden });
        output.result({ sessionId, hidden }, () => `Its summary is ${hidden ? 'hidden' : 'given again'}.`);
      });
  }
}

export function addMemoryCommands(program: Command, context: Context): void {
  const { output } = context;
  program.commandsGroup('Memory:');
  const memory = program.command('memory').description("save and find the notes that a project's sessions share");
  memory
    .command('save <title> [narrative]')
    .description('save a note')
    .option(...TYPE)
    .option(...PROJECT)
    .action(async (title: string, typed: string | undefined, options: Options) => {
      const [narrative, project] = [await textArgument(typed ?? ''), await memoryRef(context, options.project)];
      const saved = await context.call('memory.save', { project, title, narrative, type: options.type });
      output.result(saved, () => (saved.created ? `Saved note ${saved.id}.` : `Note ${saved.id} says that already.`));
    });
  memory
    .command('search <query...>')
    .description('find notes by a question or by words, best first; with "-", one query a line from stdin')
    .option(...PROJECT)
    .option(...TYPE)
    .option('--limit <n>', `how many to print, up to ${limits.pageRows}`, wholeNumber(1), 10)
    .action(async (words: string[], { type, ...options }: Options) => {
      const [typed, project] = [words.join(' '), await memoryRef(context, options.project)];
      const limit = Math.min(options.limit, limits.pageRows);
      const search = (query: string): Promise<Note[]> => context.call('memory.search', { project, query, type, limit });
      const none = 'No note matches.';
      if (typed !== '-') return search(typed).then((notes) => output.result(notes, () => notesText(notes, none)));
      // A blank line between queries gets its empty list, so that each answer is at its line's place.
      const text = (await textArgument(typed)).trimEnd();
      const queries = text ? text.split('\n') : [];
      const found: Note[][] = [];
      for (const query of queries) found.push(await search(query));
      output.result(found, () =>
        found.map((notes, at) => `${safeLine(queries[at] ?? '', 200)}\n${indent(notesText(notes, none))}`).join('\n\n'),
      );
    });
  memory
    .command('list')
    .description('list notes: the pinned, then the newest')
    .option(...PROJECT)
    .option(...TYPE)
    .option('--limit <n>', 'how many to print', wholeNumber(1), 50)
    .action(async ({ type, ...options }: Options) => {
      const project = await memoryRef(context, options.project);
      const notes = await paged(options.limit, (at) => context.call('memory.list', { project, type, ...at }));
      output.result(notes, () => notesText(notes, 'There are no notes yet.'));
    });
  addNoteCommands(memory, context);
  addMemoryFileCommands(memory, context, (ref) => memoryRef(context, ref));
  addContextCommands(memory, context);
  memory
    .command('projects')
    .description('list every memory')
    .action(async () => {
      const memories = await context.call('memory.memories', {});
      const rows = memories.map(({ ref, name, notes, projectId, givesContext }) => [
        safeLine(ref),
        safeLine(name),
        `${notes}`,
        projectId === null ? '' : givesContext ? 'on' : 'off',
      ]);
      output.result(memories, () => table(['PROJECT', 'NAME', 'NOTES', 'CONTEXT'], rows));
    });
}
