import { quoteWord } from '../../base/lib/shell.ts';

export const FILTER_KEYS = '^filter\\..*\\.(clean|smudge|process)$';

/** The commands that Git LFS and git-crypt install, which run no file of the worktree. */
const INSTALLED =
  /^(?:git[ -]lfs (?:clean|smudge|filter-process)(?: --skip)?(?:(?: --)? %f)?|"?(?:\/[\w./-]+\/)?git-crypt"? (?:clean|smudge)(?: --key-name=[\w-]+)?|cat)?$/;

/** Takes the output of `config -z`. Returns the filters that may run what an agent wrote, such as `sh scripts/x`. */
export function customFilters(output: string): Map<string, string> {
  const entries = output.split('\0').flatMap((entry) => {
    const [, key, command = ''] = entry.match(/^(filter\.[^\n]+)\n(.*)$/s) ?? [];
    return key ? [[key, command] as const] : [];
  });
  return new Map([...new Map(entries)].filter(([, command]) => !INSTALLED.test(command)));
}

/** Returns config that runs each filter behind the words of `prefix`. Git expands `%f` and `%%`, except in `process`. */
export function filtersBehind(prefix: string[], filters: Map<string, string>): Record<string, string> {
  const shell = [...prefix, 'sh', '-c'].map(quoteWord).join(' ');
  const wrapped = [...filters].map(([key, command]) => {
    if (key.endsWith('.process')) return [key, `${shell} ${quoteWord(command)}`];
    const script = command.replace(/%[%f]/g, (placeholder) => (placeholder === '%f' ? '"$1"' : '%'));
    return [key, `${`${shell} ${quoteWord(script)}`.replaceAll('%', '%%')} sh %f`];
  });
  return Object.fromEntries(wrapped);
}
