/** Time for the user to choose where it goes. */
const KEPT_MS = 10 * 60_000;

/** Offers text as a download. */
export function saveFile(name: string, pieces: string[], type: string): void {
  const href = URL.createObjectURL(new Blob(pieces, { type }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
