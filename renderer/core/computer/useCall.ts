import { keepPreviousData, QueryClient, type UseQueryOptions, useQueries, useQuery } from '@tanstack/react-query';
import pLimit, { type LimitFunction } from 'p-limit';
import { useState } from 'react';
import type { Failure } from '../../../shared/api/common.ts';
import type { Input, Method, Output } from '../../../shared/api/index.ts';
import { toFailure } from '../../../shared/errors.ts';
import { type Computer, perComputer, useComputer, useConnected } from './computer.ts';
import { useOtherComputers } from './other-computers.ts';

/** By default an answer is dropped once no component shows it, and is fetched again by each one that mounts. */
export const queryClientOf = perComputer(
  () =>
    new QueryClient({
      defaultOptions: { queries: { gcTime: 0, retry: false, networkMode: 'always', structuralSharing: false } },
    }),
);

/** An error from the core counts as an answer, so that it replaces the data before it. A lost connection rejects. */
export interface Answer<Value> {
  data?: Value;
  failure?: Failure;
}

/** The core cannot cancel a call, so calls go through `queue`, and one whose input changed meanwhile is never sent. */
function callQuery<M extends Method>(
  computer: Computer,
  method: M,
  input: Input<M> | null,
  queue: LimitFunction,
): UseQueryOptions<Answer<Output<M>>> {
  async function send(signal: AbortSignal): Promise<Answer<Output<M>>> {
    signal.throwIfAborted();
    try {
      return { data: await computer.call(method, input as Input<M>) };
    } catch (error) {
      if (toFailure(error).code === 'disconnected') throw error;
      return { failure: toFailure(error) };
    }
  }
  return { queryKey: [computer.key, method, input], queryFn: ({ signal }) => queue(send, signal) };
}

export interface CallResult<Value> {
  /** The answer for the current input. It stays during a reload. */
  data: Value | undefined;
  /** The latest answer for any input, for views that should not blink while the input changes. */
  latest: Value | undefined;
  failure: Failure | null;
  loading: boolean;
  reload(): void;
}

/**
 * Reads from the core on mount, when the input changes, on `reload` and after a reconnection. A null input reads
 * nothing. `pollMs` gives the time until the next automatic reload, or false for none.
 */
export function useCall<M extends Method>(
  method: M,
  input: Input<M> | null,
  pollMs?: (data: Output<M> | undefined) => number | false,
): CallResult<Output<M>> {
  const computer = useComputer();
  const client = queryClientOf(computer);
  const [queue] = useState(() => pLimit(1));
  const options = callQuery(computer, method, input, queue);
  const query = useQuery(
    {
      ...options,
      enabled: useConnected() && input !== null,
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => pollMs?.(state.data?.data) ?? false,
    },
    client,
  );

  /** A call in flight may predate the change, so another follows it. Cancelling it could starve a busy view. */
  async function reload(): Promise<void> {
    const filter = { queryKey: options.queryKey, exact: true };
    if (client.isFetching(filter)) await client.invalidateQueries(filter, { cancelRefetch: false });
    await client.invalidateQueries(filter, { cancelRefetch: false });
  }

  // What another component fetched before this one mounted may be out of date.
  const answer = query.isFetchedAfterMount && !query.isPlaceholderData ? query.data : undefined;
  return {
    data: answer?.data,
    latest: query.data?.data,
    failure: answer?.failure ?? null,
    loading: input !== null && (!answer || query.isFetching || query.isError),
    reload: () => void reload(),
  };
}

const REMEMBERED_MS = 60_000;

interface Remembering<Value> {
  /** A component that mounts sooner than this after an answer does not ask again. */
  freshMs(data: Value | undefined): number;
  /** While false, it gives only what is remembered. */
  asks?: boolean;
  pollMs?: number;
}

/** For what may be shown slightly out of date, and would otherwise be read again at each switch of session. */
export function useRememberedCall<M extends Method>(
  method: M,
  input: Input<M> | null,
  { freshMs, asks = true, pollMs }: Remembering<Output<M>>,
): Output<M> | undefined {
  const computer = useComputer();
  const [queue] = useState(() => pLimit(1));
  const options: UseQueryOptions<Answer<Output<M>>> = {
    ...callQuery(computer, method, input, queue),
    enabled: useConnected() && asks && input !== null,
    gcTime: REMEMBERED_MS,
    staleTime: ({ state }) => freshMs(state.data?.data),
    refetchInterval: pollMs,
  };
  return useQuery(options, queryClientOf(computer)).data?.data;
}

/** The latest answer of every other computer that is online, or of `only` that one. A slow one delays no other. */
export function useCallOnOthers<M extends Method>(
  method: M,
  input: Input<M> | null,
  only?: string,
): (Answer<Output<M>> & { computer: Computer })[] {
  const computers = useOtherComputers().flatMap(({ name, online, computer }) =>
    input !== null && online && computer && (only ?? name) === name ? computer : [],
  );
  // `useQueries` forgets its previous data when the input changes, so that is kept here.
  const [stateOf] = useState(() => perComputer(() => ({ queue: pLimit(1), latest: {} as Answer<Output<M>> })));
  const queries = computers.map((computer) => callQuery(computer, method, input, stateOf(computer).queue));
  const results = useQueries({ queries }, queryClientOf(useComputer().local));
  return computers.map((computer, at) => {
    const state = stateOf(computer);
    state.latest = results[at]?.data ?? state.latest;
    return { ...state.latest, computer };
  });
}
