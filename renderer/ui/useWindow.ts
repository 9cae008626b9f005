import { type RefObject, useEffect, useEffectEvent, useState, useSyncExternalStore } from 'react';

export function useWindowFocus(listener: () => void): void {
  const onFocus = useEffectEvent(listener);
  useEffect(() => {
    const handle = (): void => onFocus();
    window.addEventListener('focus', handle);
    return () => window.removeEventListener('focus', handle);
  }, []);
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener);
  return () => document.removeEventListener('visibilitychange', listener);
}

export const usePageVisible = (): boolean => useSyncExternalStore(onVisibilityChange, () => !document.hidden);

let narrow: MediaQueryList | undefined;
const narrowQuery = (): MediaQueryList => (narrow ??= matchMedia('(max-width: 879px)'));

function onWidthChange(listener: () => void): () => void {
  narrowQuery().addEventListener('change', listener);
  return () => narrowQuery().removeEventListener('change', listener);
}

/** There is no room for a pane beside the conversation. */
export const useNarrowWindow = (): boolean => useSyncExternalStore(onWidthChange, () => narrowQuery().matches);

function onFocusChange(listener: () => void): () => void {
  const done = new AbortController();
  for (const type of ['focus', 'blur', 'visibilitychange']) window.addEventListener(type, listener, done);
  return () => done.abort();
}

/** The user is in this window, not merely able to see it. */
export const usePageFocused = (): boolean =>
  useSyncExternalStore(onFocusChange, () => !document.hidden && document.hasFocus());

/** True from the moment that the element first scrolls into view. */
export function useSeen(element: RefObject<Element | null>): boolean {
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    if (seen || !element.current) return;
    const observer = new IntersectionObserver((entries) => setSeen(entries.some((entry) => entry.isIntersecting)));
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [element, seen]);
  return seen;
}
