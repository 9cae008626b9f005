import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { pack, unpack } from './packed.ts';

test('a packed list is the same after crossing as JSON', () => {
  const row = fc.record(
    { id: fc.string(), same: fc.constant('x'), often: fc.option(fc.nat(1)), nested: fc.option(fc.array(fc.nat())) },
    { noNullPrototype: true },
  );
  fc.assert(
    fc.property(fc.array(row), (rows) => {
      expect(unpack(JSON.parse(JSON.stringify(pack(rows))))).toEqual(rows);
    }),
  );
});
