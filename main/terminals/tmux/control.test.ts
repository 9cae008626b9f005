import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Control } from './control.ts';

const escaped = (bytes) =>
  Buffer.from(
    [...bytes].flatMap((byte) =>
      byte < 32 || byte === 92 ? [...Buffer.from(`\\${byte.toString(8).padStart(3, '0')}`)] : [byte],
    ),
  );

test('output and replies come whole and in order, however the stream is cut and whatever a pane shows', async () => {
  await fc.assert(
    fc.property(fc.uint8Array({ minLength: 1 }), fc.integer({ min: 1, max: 40 }), (bytes, step) => {
      const heard = [];
      const control = new Control(() => {}, {
        output: (pane, output) => heard.push([pane, [...output]]),
        notification: (name) => heard.push(name),
      });
      control.send(['first', 'second'], (lines) => heard.push(lines));
      control.send(['failing'], (lines) => heard.push(lines));
      control.send(['unanswered'], (lines) => heard.push(lines));
      const stream = Buffer.concat([
        Buffer.from(
          '%begin 5 1 0\n%end 5 1 0\n%begin 5 2 1\n%output %1 é\n%end 5 9 1\n%end 5 2 1\n%begin 5 3 1\n\n%end 5 3 1\n%output %12 ',
        ),
        escaped(bytes),
        Buffer.from('\n%begin 5 4 1\nno such pane\n%error 5 4 1\n%exit\n'),
      ]);
      for (let at = 0; at < stream.length; at += step) control.receive(stream.subarray(at, at + step));
      control.close();
      expect(heard).toEqual([['%output %1 é', '%end 5 9 1', ''], ['%12', [...bytes]], null, 'exit', null]);
    }),
  );
});

test.each([
  ['end', ['first\n', 'second\n']],
  ['error', []],
])('no command is sent before the client has attached, which here ends in "%s"', (outcome, expected) => {
  const written = [];
  const control = new Control((text) => written.push(text), { output() {}, notification() {} });
  control.send(['first']);
  control.receive(Buffer.from('%begin 5 1 0\n'));
  expect(written).toEqual([]);
  control.receive(Buffer.from(`%${outcome} 5 1 0\n`));
  control.send(['second']);
  expect(written).toEqual(expected);
});
