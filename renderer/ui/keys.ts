import type { KeyboardEvent } from 'react';

/** Safari ends a composition before its last key arrives, and marks that key only with this code. */
const composingKeyCode = 229;

export const isComposing = (event: KeyboardEvent): boolean =>
  event.nativeEvent.isComposing || event.keyCode === composingKeyCode;

/** Enter by itself, and not the one that confirms an input method's text. */
export const isPlainEnter = (event: KeyboardEvent): boolean =>
  event.key === 'Enter' && !(event.shiftKey || event.altKey || event.ctrlKey || event.metaKey || isComposing(event));

/** A `ref` for a field that appears because the user asked for it. */
export const takeFocus = (element: HTMLElement | null): void => element?.focus();
