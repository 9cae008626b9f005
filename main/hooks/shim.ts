import { mkdir, rename, writeFile } from 'node:fs/promises';
import { quoteWord } from '../lib/shell.ts';
import { hookPlaces } from './places.ts';

export interface Receiver {
  home: string;
  /** Node, or Electron, which acts as Node when told to. */
  runtime: string;
  script: string;
}

/** When Crystal has moved, or is an AppImage that is not running, the shell spools the event by itself. */
function posixShim({ home, runtime, script }: Receiver): string {
  return `#!/bin/sh
# Tells Crystal of an agent's event. Crystal writes this file again at each start.
exec 3>&1 >/dev/null 2>&1
[ -n "$CRYSTAL_NO_HOOK$CRYSTAL_SESSION_ID" ] && { cat; exit 0; }
runtime=${quoteWord(runtime)}
script=${quoteWord(script)}
if [ -x "$runtime" ] && [ -f "$script" ]; then
  ELECTRON_RUN_AS_NODE=1 NODE_OPTIONS= "$runtime" "$script" ${quoteWord(home)} "$1" "$PPID" >&3
else
  umask 077
  event=${quoteWord(hookPlaces(home).spool)}/"$(date +%s)-$$,$(printf %s "$1" | tr : +),.json"
  cat >"$event.part" && mv "$event.part" "$event"
fi
exit 0
`;
}

function windowsShim({ home, runtime, script }: Receiver): string {
  const words = [runtime, script, home].map((word) => `"${word.replaceAll('%', '%%')}"`).join(' ');
  const lines = ['@echo off', 'chcp 65001 >nul', 'setlocal', 'set ELECTRON_RUN_AS_NODE=1', 'set NODE_OPTIONS='];
  return [...lines, `${words} %1 2>nul`, 'exit /b 0', ''].join('\r\n');
}

export async function writeShim(receiver: Receiver): Promise<void> {
  const { shim, spool } = hookPlaces(receiver.home);
  await mkdir(spool, { recursive: true, mode: 0o700 });
  // Whole or not at all, since an agent may run it at any moment.
  await writeFile(`${shim}.new`, (process.platform === 'win32' ? windowsShim : posixShim)(receiver), { mode: 0o700 });
  await rename(`${shim}.new`, shim);
}

/** The start of every command of ours in an agent's settings. The agent's id follows it. */
export function hookCommand(home: string): string {
  const { shim } = hookPlaces(home);
  // On Windows an agent may run it with cmd, PowerShell or bash, which agree only on a bare path with slashes.
  const path = process.platform === 'win32' ? shim.replaceAll('\\', '/') : shim;
  return process.platform === 'win32' && path.includes(' ') ? `"${path}" ` : `${quoteWord(path)} `;
}
