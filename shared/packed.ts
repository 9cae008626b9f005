/** A long list of like objects, column by column. A column whose values are all the same holds that value once. */
export type Packed<Row> = { length: number; columns: { [Field in keyof Row]?: Row[Field][] } };

export function pack<Row extends object>(rows: Row[]): Packed<Row> {
  const columns: Packed<Row>['columns'] = {};
  for (const field of Object.keys(rows[0] ?? {}) as (keyof Row)[]) {
    const values = rows.map((row) => row[field]);
    columns[field] = values.every((value) => value === values[0]) ? values.slice(0, 1) : values;
  }
  return { length: rows.length, columns };
}

export function unpack<Row>({ length, columns }: Packed<Row>): Row[] {
  const all = Object.entries(columns) as [keyof Row, Row[keyof Row][]][];
  const first = Object.fromEntries(all.map(([field, values]) => [field, values[0]])) as Row;
  const rows = Array.from({ length }, () => ({ ...first }));
  for (const [field, values] of all) {
    for (let at = 1; at < values.length; at++) (rows[at] as Row)[field] = values[at] as Row[keyof Row];
  }
  return rows;
}
