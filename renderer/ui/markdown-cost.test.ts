import { expect, test } from 'vitest';
import { isCheapToParse } from './markdown-cost.ts';

const code = 'a[i] *= b_c;\n'.repeat(2000);

test.each([
  ['a long reply', true, 'Some **bold** text and [a link](https://example.com).\n\n'.repeat(1500)],
  ['a long block of code', true, `\`\`\`c\n${code}\`\`\`\nDone.`],
  ['one that is still arriving', true, `\`\`\`c\n${code}`],
  ['unclosed emphasis', false, '*a_ '.repeat(5000)],
  ['stray brackets after a block of code', false, `\`\`\`\nx\n\`\`\`\n${'a]'.repeat(10_000)}`],
  ['quotes within quotes', false, '>'.repeat(20_000)],
])('%s is parsed: %s', (_, cheap, text) => {
  expect(isCheapToParse(text)).toBe(cheap);
});
