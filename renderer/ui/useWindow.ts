import { useEffect, useEffectEvent, useSyncExternalStore } from 'react';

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
