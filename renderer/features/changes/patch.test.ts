import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { parseExcerpt, parsePatch } from './patch.ts';

test('every line of a real diff has the text that its number has in the file', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'patch-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const line = fc.constantFrom('', 'a', 'b', 'c', '-- x', '++ y', '@@ -1 +1 @@', '\\ z', 'diff --git a b', '日本語');
  const file = fc.array(line, { maxLength: 30, size: 'max' });

  fc.assert(
    fc.property(file, file, fc.constantFrom('\n', '\r\n'), fc.boolean(), (before, after, newline, bareBlanks) => {
      writeFileSync(join(cwd, 'a'), before.map((text) => text + newline).join(''));
      writeFileSync(join(cwd, 'b'), after.map((text) => text + newline).join(''));
      const args = ['-c', `diff.suppressBlankEmpty=${bareBlanks}`, 'diff', '--no-index', '-U1', 'a', 'b'];
      const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
      const lines = parsePatch(spawnSync('git', args, { cwd, env, encoding: 'utf8' }).stdout).flatMap(
        (hunk) => hunk.lines,
      );

      for (const { sign, text, ...numbers } of lines) {
        if (sign !== '+') expect(text).toBe(before[numbers.before - 1]);
        if (sign !== '-') expect(text).toBe(after[numbers.after - 1]);
      }
      const numbered = (side) => new Set(lines.map((one) => one[side]));
      expect(after.filter((_, at) => !numbered('after').has(at + 1))).toEqual(
        before.filter((_, at) => !numbered('before').has(at + 1)),
      );
    }),
  );
});

test('a missing final newline is a mark on its line, and a second file header is not content', () => {
  const patch =
    '@@ -1 +0,0 @@ main()\n-old\n\\ No newline at end of file\ndiff --git a/f b/f\n--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+new';
  expect(parsePatch(patch)).toEqual([
    { start: 0, heading: 'main()', lines: [{ sign: '-', text: 'old', before: 1, after: null, unterminated: true }] },
    { start: 1, heading: '', lines: [{ sign: '+', text: 'new', before: null, after: 1 }] },
  ]);
});

test('an excerpt keeps a line that has no sign whole', () => {
  expect(parseExcerpt('-a\n+b\n…\n').map(({ sign, text }) => sign + text)).toEqual(['-a', '+b', ' …']);
});
