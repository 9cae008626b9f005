import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { directivesOf } from './directives.ts';

test.each([
  ['[[run [ -f a ]]] [[say b]]', ['[ -f a ]', 'b']],
  ['[[run [[ -f a ]] && ls]]', ['[[ -f a ]] && ls']],
  ['[[say a [ b]] [[say c]]', ['a [ b', 'c']],
  ['[[say a ] b]]', ['a ] b']],
  ['[[say old]]\n[[say new]]\nplain', ['new']],
  ['[[shout a]] [[say never closed', []],
])('%j', (prompt, texts) => expect(directivesOf(prompt).map(({ rest }) => rest)).toEqual(texts));

test('JSON of any shape survives', async () => {
  const json = fc.jsonValue().map((value) => JSON.stringify(value, (_, v) => (typeof v === 'string' ? 'text' : v)));
  const withPlainKeys = json.filter((text) => !/"[^"]*[[\]][^"]*":/.test(text));
  await fc.assert(
    fc.property(fc.array(withPlainKeys), (values) => {
      const prompt = values.map((value) => `[[call ${value}]]`).join(' ');
      expect(directivesOf(prompt).map(({ rest }) => rest)).toEqual(values);
    }),
  );
});
