/** The serialize addon gives the cells and some modes. The rest of a terminal's state is only inside xterm.js. */
import type { SerializeAddon } from '@xterm/addon-serialize';
import type { Terminal as Emulator } from '@xterm/headless';

interface Insides {
  buffer: { scrollTop: number; scrollBottom: number };
  coreService: { isCursorHidden: boolean; decPrivateModes: { cursorStyle?: string; cursorBlink?: boolean } };
  coreMouseService: { activeEncoding: string };
  _charsetService: { charset: Record<string, string> | undefined };
  _inputHandler: { _parser: { currentState: number } };
}

const insidesOf = (emulator: Emulator): Insides => (emulator as unknown as { _core: Insides })._core;

const ALTERNATE = '\x1b[?1049h';
const CURSOR_STYLES: Record<string, number> = { block: 2, underline: 4, bar: 6 };
const MOUSE_ENCODINGS: Record<string, string> = { SGR: '\x1b[?1006h', SGR_PIXELS: '\x1b[?1016h' };

export const isMidSequence = (emulator: Emulator): boolean =>
  insidesOf(emulator)._inputHandler._parser.currentState !== 0;

function regionAndCursor(emulator: Emulator): string {
  const { scrollTop, scrollBottom } = insidesOf(emulator).buffer;
  const { cursorX, cursorY } = emulator.buffer.active;
  const whole = scrollTop === 0 && scrollBottom === emulator.rows - 1;
  const region = whole ? '' : `\x1b[${scrollTop + 1};${scrollBottom + 1}r`;
  // Only writing leaves the cursor past the last column, and any move would bring it back.
  if (cursorX === emulator.cols && whole && !emulator.modes.originMode) return '';
  return `${region}\x1b[${cursorY + 1 - (emulator.modes.originMode ? scrollTop : 0)};${cursorX + 1}H`;
}

export function redraw(emulator: Emulator, serializer: SerializeAddon): string {
  const { coreService, coreMouseService, _charsetService } = insidesOf(emulator);
  const { cursorStyle = '', cursorBlink } = coreService.decPrivateModes;
  const style = CURSOR_STYLES[cursorStyle];
  return [
    // The addon would draw the alternate screen in whatever colours are current.
    serializer.serialize().replace(ALTERNATE, `\x1b[0m${ALTERNATE}`),
    regionAndCursor(emulator),
    coreService.isCursorHidden ? '\x1b[?25l' : '\x1b[?25h',
    style ? `\x1b[${cursorBlink ? style - 1 : style} q` : '',
    MOUSE_ENCODINGS[coreMouseService.activeEncoding] ?? '',
    _charsetService.charset?.q === '─' ? '\x1b(0' : '',
  ].join('');
}
