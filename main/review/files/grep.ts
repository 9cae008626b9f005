import { writeFile } from 'node:fs/promises';
import { dirname, sep } from 'node:path';
import type { CodeMatch, CodeMatches, CodeQuery } from '../../../shared/api/files.ts';
import { AppError } from '../../../shared/errors.ts';
import { limits } from '../../../shared/limits.ts';
import { cut, parseJson } from '../../base/lib/text.ts';
import type { Checkout } from '../../git/commands/checkout.ts';
import { listIgnored } from '../../git/commands/files.ts';
import { cancelled } from '../../git/run/errors.ts';
import type { Git } from '../../git/run/runner.ts';

/** How much of a line is kept before its match, and of the match and what follows it. */
const BEFORE_CHARS = 30;
const AFTER_CHARS = 200;

/** ripgrep gives what is not valid UTF-8 as base64. */
type Text = { text: string } | { bytes: string };
interface Printed {
  type: string;
  data: { path: Text; lines: Text; line_number: number; submatches: { start: number; end: number }[] };
}

const bytesOf = (text: Text): Buffer => ('text' in text ? Buffer.from(text.text) : Buffer.from(text.bytes, 'base64'));

function toMatch({ path, lines, line_number: line, submatches: [first] }: Printed['data']): CodeMatch {
  const bytes = bytesOf(lines);
  const { start = 0, end = 0 } = first ?? {};
  const before = bytes.toString('utf8', 0, start);
  const lead = before.trimStart();
  return {
    path: bytesOf(path).toString().slice('./'.length).replaceAll(sep, '/'),
    line,
    column: before.length + 1,
    before: lead.length > BEFORE_CHARS ? `…${lead.slice(-BEFORE_CHARS).replace(/^[\uDC00-\uDFFF]/, '')}` : lead,
    match: cut(bytes.toString('utf8', start, end), AFTER_CHARS),
    after: cut(bytes.toString('utf8', end), AFTER_CHARS).trimEnd(),
  };
}

/** A line of an ignore file that matches this path alone. A line cannot hold a line break, so `?` stands for one. */
const ignoreRule = (path: string): string => `/${path.replace(/[\\*?[\]{} ]/g, '\\$&').replace(/[\r\n]/g, '?')}`;

/** The words that start ripgrep. In a sandboxed worktree it is confined, as any folder may become a link while it walks. */
async function ripgrepFor(git: Git, temp: string): Promise<string[]> {
  // A program cannot be started from inside Electron's archive.
  const program = (await import('@vscode/ripgrep')).rgPath.replace(/app\.asar(?=[\\/])/, '$&.unpacked');
  const worktree = await git.sandboxed();
  if (!worktree) return [program];
  const commonDir = await git.line(['rev-parse', '--path-format=absolute', '--git-common-dir']);
  const access = { readable: [worktree.root, dirname(program)], writable: [] };
  return [...(await worktree.isolate({ ...access, temp, commonDir, env: {}, onlyGit: false })), program];
}

/** Searches the text files that git does not ignore, and that the editor can open. */
export async function grep({ git }: Checkout, asked: CodeQuery, signal: AbortSignal): Promise<CodeMatches> {
  // Git says what is ignored. ripgrep would read ignore files through links, and from the folders above.
  await using ignored = git.temporaryPath();
  await writeFile(ignored.path, ['.git', ...(await listIgnored(git)).map(ignoreRule)].join('\n'));
  const [command = '', ...words] = await ripgrepFor(git, dirname(ignored.path));
  const options = [
    ...['--no-config', '--no-ignore', '--no-follow', '--hidden', '--no-messages', '--json', '--crlf'],
    `--ignore-file=${ignored.path}`,
    `--max-filesize=${limits.editorBytes}`,
    `--max-count=${limits.codeMatches + 1}`,
    asked.matchCase ? '--case-sensitive' : '--ignore-case',
    ...(asked.regex ? [] : ['--fixed-strings']),
    `--regexp=${asked.query}`,
  ];
  const { execa } = await import('execa');
  if (signal.aborted) throw cancelled();
  const full = new AbortController();
  const search = execa(command, [...words, ...options, '--', '.'], {
    cwd: git.folder,
    extendEnv: false,
    env: {},
    stdin: 'ignore',
    reject: false,
    cancelSignal: AbortSignal.any([signal, full.signal]),
    timeout: limits.codeSearchMs,
    maxBuffer: limits.codeSearchBytes,
  });
  const matches: CodeMatch[] = [];
  for await (const line of search) {
    const printed = full.signal.aborted ? null : (parseJson(line) as Printed | null);
    if (printed?.type !== 'match') continue;
    if (matches.length < limits.codeMatches) matches.push(toMatch(printed.data));
    else full.abort();
  }
  const { exitCode, stderr, timedOut, isMaxBuffer, shortMessage } = await search;
  if (signal.aborted) throw cancelled();
  const truncated = full.signal.aborted || timedOut || isMaxBuffer;
  // With no message, a failure is only a file that could not be read.
  if (!truncated && exitCode !== 0 && matches.length === 0 && (stderr || exitCode === undefined)) {
    const fault = /^error: (.*)/m.exec(stderr)?.[1];
    if (fault) throw new AppError('bad_pattern', `That is not a valid regular expression: ${fault}.`);
    throw new AppError('search_failed', 'The search could not be run.', { detail: stderr || shortMessage });
  }
  return {
    matches: matches.sort((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1)),
    truncated,
  };
}
