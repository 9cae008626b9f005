import stripAnsi from 'strip-ansi';

/** What a terminal would leave on screen: no escape codes, and only the last state of a line that was redrawn. */
export function terminalText(output: string): string {
  return stripAnsi(output)
    .split('\n')
    .map((line) => line.split('\r').findLast((part) => part !== '') ?? '')
    .join('\n')
    .trimEnd();
}
