import { useEffect, useEffectEvent } from 'react';
import { useStore } from 'zustand';
import { type Computer, useComputer } from '../../app/client/computer.ts';
import type { View } from '../../app/navigation.ts';

const idIn = (view: unknown): string | null => {
  const shown = view as View | null | undefined;
  return shown?.kind === 'session' ? shown.id : null;
};

export const sessionInView = ({ uiState }: Computer): string | null => idIn(uiState.store.getState().view);

export const useSessionInView = (): string | null => useStore(useComputer().uiState.store, ({ view }) => idIn(view));

/** Calls back each time the user opens a session, also the one that is already in view. */
export function useSessionOpened(listener: (id: string) => void): void {
  const { store } = useComputer().uiState;
  const opened = useEffectEvent(listener);
  useEffect(
    () =>
      store.subscribe(({ view }, before) => {
        const id = idIn(view);
        if (id !== null && view !== before.view) opened(id);
      }),
    [store],
  );
}
