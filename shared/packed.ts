/** A long list of like objects: the first whole, and a column of values for each field in which they differ. */
export type Packed<Row> = { length: number; first: Row | null; columns: { [Field in keyof Row]?: Row[Field][] } };

/** The rows must have the same fields in the same order, as those made by one function do. */
export function pack<Row extends object>(rows: Row[]): Packed<Row> {
  const [first = null] = rows;
  // Quicker than reading each field by its name.
  const table = rows.map(Object.values);
  const columns = Object.entries(first ?? {}).flatMap(([field, value], at) =>
    table.every((values) => values[at] === value) ? [] : [[field, table.map((values) => values[at])]],
  );
  return { length: rows.length, first, columns: Object.fromEntries(columns) };
}

export function unpack<Row>({ length, first, columns }: Packed<Row>): Row[] {
  const rows = Array.from({ length }, () => ({ ...first }) as Row);
  for (const [field, values] of Object.entries(columns) as [keyof Row, Row[keyof Row][]][]) {
    for (let at = 1; at < length; at++) (rows[at] as Row)[field] = values[at] as Row[keyof Row];
  }
  return rows;
}
