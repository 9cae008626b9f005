import { applyEdits, type Edit, type JSONPath, modify, visit } from 'jsonc-parser';
import { hideSecrets, isSecretName } from '../lib/secret-text.ts';

interface Secret {
  path: JSONPath;
  value: string;
  blank: Edit;
}

/** The parser goes on after a fault, so a file that was broken by hand gives up its keys too. */
function secretsIn(text: string): Secret[] {
  const found: Secret[] = [];
  visit(text, {
    onLiteralValue(value: unknown, offset, length, _line, _column, pathOf) {
      const path = pathOf();
      if (typeof value !== 'string' || !isSecretName(String(path.at(-1)))) return;
      found.push({ path, value, blank: { offset, length, content: '""' } });
    },
  });
  return found;
}

/** A settings file with no API key in it: not an encrypted one, nor one left in a comment. */
export function withoutKeys(text: string): string {
  const blanks = secretsIn(text).map(({ blank }) => blank);
  return applyEdits(text, blanks).replace(/"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[\s\S]*?\*\//g, (piece) =>
    piece.startsWith('"') ? piece : hideSecrets(piece),
  );
}

/** Restored settings with today's keys. A key inside a list is not carried over, since its place may now be another's. */
export function withKeysOf(current: string, restored: string): string {
  const blanked = new Set(secretsIn(restored).map(({ path }) => JSON.stringify(path)));
  const fits = ({ path, value }: Secret): boolean =>
    value !== '' &&
    (path.length === 1 || blanked.has(JSON.stringify(path))) &&
    path.every((step) => typeof step === 'string');
  return secretsIn(current)
    .filter(fits)
    .reduce((text, { path, value }) => applyEdits(text, modify(text, path, value, {})), restored);
}
