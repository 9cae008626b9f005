import { createReadStream } from 'node:fs';
import { parse } from 'node:path';
import { type Command, Option } from 'commander';
import type { PermissionMode } from '../../../../shared/api/common.ts';
import type { Session } from '../../../../shared/api/sessions.ts';
import type { Proposal } from '../../../../shared/api/tasks.ts';
import type { TrackerId } from '../../../../shared/api/trackers.ts';
import { readChecklist } from '../../../../shared/domain/checklist.ts';
import { withoutTask } from '../../../../shared/domain/tasks.ts';
import { readReference } from '../../../../shared/domain/trackers.ts';
import { AppError, messageOf } from '../../../../shared/errors.ts';
import { count } from '../../../../shared/util/count.ts';
import type { Context } from '../common/context.ts';
import { asJob } from '../common/job.ts';
import { itemNumber } from '../common/origin.ts';
import { repeated } from '../input/arguments.ts';
import { readText, textArgument } from '../input/stdin.ts';
import { indent, paint } from '../output/layout.ts';
import { safeLine, safeText } from '../output/safe-text.ts';
import { sessionLine, shortId, statusText } from '../output/session-text.ts';

interface AddOptions {
  project?: string;
  agent?: string;
  permission?: PermissionMode;
  start?: boolean;
}

function showTasks({ output }: Context, tasks: Session[], none: string, json: unknown = tasks): void {
  const rows = tasks.map((task) => [
    shortId(task),
    safeLine(task.name, 40),
    statusText(task),
    safeLine(task.after.map(({ name }) => name).join(', '), 50),
    safeLine(task.planTitle ?? '', 30),
  ]);
  output.table(json, ['ID', 'NAME', 'STATUS', 'AFTER', 'PLAN'], rows, none);
}

function readFile(file: string): Promise<string> {
  if (file === '-') return textArgument(file);
  return readText(createReadStream(file), file).catch((error) => {
    throw error instanceof AppError
      ? error
      : new AppError('invalid_input', `${file} cannot be read: ${messageOf(error)}.`);
  });
}

async function importChecklist(
  context: Context,
  file: string,
  options: AddOptions & { with?: string[]; inOrder?: boolean; dryRun?: boolean },
): Promise<void> {
  const { agent, start, permission: permissionMode } = options;
  const checklist = readChecklist(await readFile(file), options);
  const title = checklist.title ?? (file === '-' ? 'Checklist' : parse(file).name);
  if (checklist.done > 0) context.output.note(`Left out ${count(checklist.done, 'ticked item')}.`);
  if (options.dryRun) return context.output.result({ title, tasks: checklist.tasks }, listText);
  const projectIds = [(await context.project(options.project)).id];
  for (const ref of options.with ?? []) projectIds.push((await context.project(ref)).id);
  const tasks = checklist.tasks.map((task) => ({ ...task, projectIds, agent }));
  showTasks(
    context,
    await context.call('tasks.add', { id: crypto.randomUUID(), title, tasks, start, permissionMode }),
    '',
  );
}

const hasOnlyTrackers = async (context: Context, projectId: number): Promise<boolean> =>
  (await context.call('trackers.list', {})).length > 0 && !(await context.call('forge.available', { projectId }));

async function addIssues(
  context: Context,
  refs: string[],
  options: AddOptions & { search?: string; from?: TrackerId },
): Promise<void> {
  const { search, agent, start, permission: permissionMode } = options;
  if ((search === undefined) === (refs.length === 0)) throw new AppError('usage', 'Give either issues, or --search.');
  const keys = refs.filter(readReference);
  if (keys.length > 0 && keys.length < refs.length)
    throw new AppError('usage', 'Give either numbers, or the keys and links of a tracker, but not both.');
  const { id: projectId } = await context.project(options.project);
  const plan = { id: crypto.randomUUID(), projectId, agent, start, permissionMode };
  if (keys.length > 0 || options.from || (search !== undefined && (await hasOnlyTrackers(context, projectId)))) {
    const input = { ...plan, tracker: options.from, issues: search === undefined ? { keys: refs } : { search } };
    const result = await asJob(context, (jobId) => context.call('trackers.addTasks', { ...input, jobId }));
    for (const { key, reason } of result.skipped) context.output.note(safeLine(`Left out ${key}, which ${reason}.`));
    for (const { key, reason } of result.blocked) context.output.warn(safeText(`${key} ${reason}.`));
    return showTasks(context, result.added, 'No task was added.', result);
  }
  const input = { ...plan, issues: search === undefined ? { numbers: refs.map(itemNumber) } : { search } };
  const result = await asJob(context, (jobId) => context.call('forge.addTasks', { ...input, jobId }));
  for (const { number, reason } of result.skipped) context.output.note(`Left out #${number}, which ${reason}.`);
  showTasks(context, result.added, 'No task was added.', result);
}

/** In full, since the user decides from it. */
function listText(
  { title, tasks }: { title: string; tasks: Omit<Proposal['tasks'][number], 'projectIds'>[] },
  where: string[] = [],
): string {
  const blocks = tasks.map(({ key, name, prompt, after, agent }, index) => {
    const facts = [where[index], agent, after.length > 0 && `after ${after.join(', ')}`].filter(Boolean).join('; ');
    return `${safeLine(key)}  ${paint('bold', safeLine(name))}  ${paint('dim', safeText(facts))}\n${indent(safeText(prompt))}`;
  });
  return [paint('bold', safeLine(title)), ...blocks].join('\n\n');
}

async function proposalIn(context: Context, ref: string): Promise<Proposal & { sessionId: string }> {
  const { id: sessionId, name } = await context.session(ref);
  const proposal = await context.call('tasks.proposal', { sessionId });
  if (proposal) return { ...proposal, sessionId };
  throw new AppError('no_proposal', `"${name}" has no proposed tasks that wait for you.`);
}

const permissionOption = (): Option =>
  new Option('--permission <mode>', 'how freely their agents may act').choices(['sandbox', 'approve', 'ignore']);

const withAddOptions = (command: Command): Command =>
  command
    .option('--project <project>', "the project (default: the working folder's)")
    .option('--agent <agent>', 'the agent to run (default: claude)')
    .addOption(permissionOption())
    .option('--start', 'start them now, and not from the backlog');

export function addTaskCommands(program: Command, context: Context): void {
  const { output } = context;
  const listTasks = async (): Promise<Session[]> =>
    (await context.call('sessions.list', {})).filter(({ planId, inBacklog }) => planId !== null || inBacklog);
  const group = program
    .command('tasks')
    .description('list the backlog, and the tasks of every plan')
    .action(async () =>
      showTasks(context, await listTasks(), 'No tasks. Add one with "crystalctl new PROMPT --backlog".'),
    );
  withAddOptions(group.command('import <file>'))
    .description('add the open items of a Markdown checklist to the backlog; "-" reads stdin')
    .option('--with <project>', 'each also works in this project; may be repeated', repeated)
    .option('--in-order', 'each comes after the one above it')
    .option('--dry-run', 'show the tasks, and add nothing')
    .action((file: string, options: AddOptions) => importChecklist(context, file, options));
  withAddOptions(group.command('issues [issue...]'))
    .description('add open issues to the backlog by number, key or link, unless they have a session')
    .option('--search <query>', 'take all that match, such as "label:bug"')
    .addOption(
      new Option('--from <tracker>', "search this tracker, and not the repository's issues").choices([
        'linear',
        'jira',
      ]),
    )
    .action((refs: string[], options: AddOptions) => addIssues(context, refs, options));
  group
    .command('start [task...]')
    .description('start tasks from the backlog, with those that they come after')
    .option('--all', 'start the whole backlog')
    .action(async (refs: string[], { all = false }: { all?: boolean }) => {
      if (all === refs.length > 0) throw new AppError('usage', 'Give either the tasks to start, or --all.');
      const tasks = all ? await listTasks() : await Promise.all(refs.map((ref) => context.session(ref)));
      const started = await context.call('tasks.start', { sessionIds: tasks.map(({ id }) => id) });
      showTasks(context, started, all ? 'The backlog is empty.' : 'None of them is in the backlog.');
    });
  group
    .command('edit <task> <prompt>')
    .description('replace the prompt of a task that has not started')
    .action(async (ref: string, prompt: string) => {
      const { session, queue } = await context.sessionState(await context.sessionId(ref));
      const promptId = !session.worktreeMade && queue.prompts[0]?.id;
      if (!promptId)
        throw new AppError('prompt_started', `"${session.name}" has no task left to edit. Send it a prompt instead.`);
      await context.call('sessions.editQueued', { id: session.id, promptId, text: await textArgument(prompt) });
      output.result(session, sessionLine);
    });
  group
    .command('proposal <session>')
    .description("show the tasks that a session's agent proposes")
    .action(async (ref: string) => {
      const proposal = await proposalIn(context, ref);
      const names = new Map((await context.call('projects.list', {})).map(({ id, name }) => [id, name]));
      const where = proposal.tasks.map(({ projectIds }) => `in ${projectIds.map((id) => names.get(id)).join(', ')}`);
      output.result(
        proposal,
        () => `${listText(proposal, where)}\n\nPermission: ${proposal.permissionMode ?? "their projects' default"}`,
      );
    });
  group
    .command('approve <session>')
    .description('create the proposed tasks, and start them')
    .option('--without <key>', 'leave out this task; may be repeated', repeated)
    .option('--backlog', 'put them in the backlog, to edit or start later')
    .addOption(permissionOption())
    .action(async (ref: string, options: AddOptions & { without?: string[]; backlog?: boolean }) => {
      const { without = [], backlog, permission: permissionMode } = options;
      const proposal = await proposalIn(context, ref);
      const unknown = without.find((key) => !proposal.tasks.some((task) => task.key === key));
      if (unknown !== undefined) throw new AppError('usage', `No proposed task has the key "${unknown}".`);
      const tasks = without.reduce(withoutTask, proposal.tasks);
      showTasks(
        context,
        await context.call('tasks.approve', { ...proposal, tasks, permissionMode, start: !backlog }),
        '',
      );
    });
  group
    .command('dismiss <session>')
    .description('drop the proposed tasks')
    .action(async (ref: string) => {
      const { sessionId, id, tasks } = await proposalIn(context, ref);
      await context.call('tasks.dismiss', { sessionId, id });
      output.message({ id }, `Dismissed ${count(tasks.length, 'task')}.`);
    });
}
