import type { Command } from 'commander';
import type { Turn } from '../../../../shared/api/turns.ts';
import { limits } from '../../../../shared/limits.ts';
import { plural } from '../../plural.ts';
import { wholeNumber } from '../arguments.ts';
import type { Context } from '../context.ts';
import { lineCounts, paint, shortTime, table } from '../layout.ts';
import { entryForPeople, readLog } from '../log.ts';
import { safeLine, safeText } from '../safe-text.ts';

interface DiffOptions {
  turn?: number;
  raw?: boolean;
}

async function readTurns(context: Context, sessionId: string): Promise<Turn[]> {
  const turns: Turn[] = [];
  for (;;) {
    const page = await context.call('turns.list', { sessionId, after: turns.at(-1)?.number });
    if (page.length === 0) return turns;
    turns.push(...page);
  }
}

const turnRow = (turn: Turn): string[] => [
  String(turn.number),
  shortTime(turn.startedAt),
  turn.outcome ?? 'running',
  String(turn.fileCount),
  lineCounts(turn),
  safeLine(turn.prompt, 60),
];

function patchLine(line: string): string {
  if (/^(diff |index |--- |\+\+\+ )/.test(line)) return paint('bold', line);
  if (line.startsWith('@@')) return paint('cyan', line);
  if (line.startsWith('+')) return paint('green', line);
  return line.startsWith('-') ? paint('red', line) : safeText(line);
}

async function diff(context: Context, sessionId: string, { turn, raw }: DiffOptions): Promise<void> {
  const { output } = context;
  const { range, files, ...totals } = await context.call('changes.list', { sessionId, turn });
  const { patch, truncated: cut } =
    range && totals.fileCount > 0
      ? await context.call('changes.patch', { sessionId, range, large: true })
      : { patch: '', truncated: false };

  output.result({ files, patch, ...totals, truncated: cut || files.length < totals.fileCount }, () =>
    // Line ends stay as they are, so that the patch of a CRLF file still applies.
    (raw ? patch : patch.replace(/[^\r\n]+|\r(?!\n)/g, patchLine)).replace(/\n$/, ''),
  );
  output.note(`${plural(totals.fileCount, 'file')} changed ${lineCounts(totals)}`.trimEnd());
  if (!raw && safeText(patch) !== patch) output.note('Control characters are shown as symbols. --raw leaves them in.');
  if (cut && range) {
    const whole = `git diff ${range.from} ${range.to}`;
    output.warn(`The patch is cut at ${limits.patchBytes / 2 ** 20} MB. In the project, "${whole}" gives it all.`);
  }
}

export function addHistoryCommands(program: Command, context: Context): void {
  const { output } = context;
  program.commandsGroup('What happened:');
  program
    .command('log <session>')
    .description('print the transcript, oldest first')
    .option('--limit <n>', 'only the newest entries', wholeNumber(1))
    .action(async (ref: string, { limit }: { limit?: number }) => {
      const entries = await readLog(context, (await context.session(ref)).id, limit);
      output.result(entries, () => entries.map(entryForPeople).join('\n').trimStart());
    });
  program
    .command('turns <session>')
    .description('list the turns and what each changed')
    .action(async (ref: string) => {
      const turns = await readTurns(context, (await context.session(ref)).id);
      const headings = ['TURN', 'STARTED', 'OUTCOME', 'FILES', 'LINES', 'PROMPT'];
      output.result(turns, () => (turns.length > 0 ? table(headings, turns.map(turnRow)) : 'No turn has started yet.'));
    });
  program
    .command('diff <session>')
    .description("print all the session's work as a patch, committed or not")
    .option('--turn <n>', "only this turn's", wholeNumber(1))
    .option('--raw', 'leave control characters in the patch')
    .action(async (ref: string, options: DiffOptions) => diff(context, (await context.session(ref)).id, options));
}
