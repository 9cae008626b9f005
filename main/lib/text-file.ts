import { readFile, stat } from 'node:fs/promises';
import { type ParseError, printParseErrorCode } from 'jsonc-parser';

/** Throws for anything but a plain file, since a link in a repository could lead to a pipe or a device. */
export async function readSmallFile(path: string, maxBytes: number): Promise<Buffer> {
  const file = await stat(path);
  if (!file.isFile()) throw new Error('it is not a file');
  if (file.size > maxBytes) throw new Error(`it is larger than ${maxBytes / 1024} KB`);
  return readFile(path);
}

/** Such as "comma expected". */
export const describeJsonError = ({ error }: ParseError): string =>
  printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
