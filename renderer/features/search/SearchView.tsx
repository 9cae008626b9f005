import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef } from 'react';
import { useStore } from 'zustand';
import type { Indexing } from '../../../shared/api/search.ts';
import { limits } from '../../../shared/limits.ts';
import { useComputer } from '../../app/client/computer.ts';
import { useCall } from '../../app/client/useCall.ts';
import { showHit, usePassing } from '../../app/navigation.ts';
import { ViewHeader } from '../../app/panes.tsx';
import { Button } from '../../ui/Button.tsx';
import { Empty } from '../../ui/Empty.tsx';
import { count } from '../../ui/format.ts';
import { isComposing, isPlainEnter } from '../../ui/keys.ts';
import { FailureNotice } from '../../ui/Notice.tsx';
import { Filters } from './Filters.tsx';
import { Results } from './Results.tsx';
import { useWhileIndexing } from './useWhileIndexing.ts';
import { NO_FILTERS, wantedOf } from './wanted.ts';

const DAY_MS = 86_400_000;

function indexingText({ waiting, problem }: Indexing): string | null {
  if (problem) return `Some messages are not searched yet. ${problem}`;
  return waiting > 0 ? `Still indexing: ${waiting.toLocaleString('en')} to go` : null;
}

/** The arrows lead from the field through the hits. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-stop]')];
  const at = stops.indexOf(event.target as HTMLElement);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || at < 0 || event.altKey || isComposing(event)) return;
  event.preventDefault();
  stops[at + step]?.focus();
}

export function SearchView(): ReactNode {
  const computer = useComputer();
  const store = wantedOf(computer);
  const { query, projectId, kind, agent, days } = useStore(store);
  const since = useMemo(() => (days ? new Date(Date.now() - days * DAY_MS).toISOString() : undefined), [days]);
  const filters = { projectId: projectId ?? undefined, kind: kind ?? undefined, agent: agent ?? undefined, since };
  const search = { query, ...filters };
  const { data, latest, failure, reload } = useCall('search.find', search);
  useWhileIndexing(data?.indexing, reload);

  const field = useRef<HTMLInputElement>(null);
  const focusRequests = usePassing((passing) => passing.focusRequests);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each request is a reason to run
  useEffect(() => {
    // After a dialog that has just closed has given the focus back.
    queueMicrotask(() => {
      field.current?.focus();
      field.current?.select();
    });
  }, [focusRequests]);

  const page = query.trim() ? latest : undefined;
  const found = page && (page.hasMore ? 'Newest first' : count(page.hits.length, 'message'));
  const isFiltered = Object.values(filters).some((value) => value !== undefined);

  return (
    <main className="@container flex h-full flex-col" onKeyDown={moveFocus}>
      <ViewHeader>
        <h1 className="font-semibold">Search</h1>
      </ViewHeader>
      {/* The same gutters as the list's keep the two in line. */}
      <div className="flex-none overflow-hidden [scrollbar-gutter:stable_both-edges]">
        <div className="column pt-4">
          <input
            ref={field}
            data-stop
            aria-label="Search all messages"
            placeholder="Search prompts, replies, commands and changed paths"
            className="input"
            spellCheck={false}
            maxLength={limits.searchQueryChars}
            value={query}
            onChange={({ target }) => store.setState({ query: target.value })}
            onKeyDown={(event) => {
              if (!isPlainEnter(event) || !data?.hits[0]) return;
              event.preventDefault();
              showHit(computer, data.hits[0], query);
            }}
          />
          <div className="row mt-1.5 min-h-10 flex-wrap gap-1 border-b px-0.5">
            <Filters />
            <span role="status" className="ml-auto px-1.5 text-dim text-small">
              {(latest && indexingText(latest.indexing)) ?? found}
            </span>
          </div>
          <FailureNotice failure={failure} />
        </div>
      </div>
      {!query.trim() && (
        <Empty title="Find anything that was said or done">
          Every session is searched, archived and imported ones too. Put "quotes" around words that belong together.
        </Empty>
      )}
      {page?.hits.length === 0 && (
        <Empty title="Nothing matches">
          No message has all of those words.
          {isFiltered && (
            <Button className="mt-2 text-text" onClick={() => store.setState(NO_FILTERS)}>
              Clear the filters
            </Button>
          )}
        </Empty>
      )}
      {page && page.hits.length > 0 && (
        <div
          key={JSON.stringify(search)}
          className="min-h-0 flex-1 overflow-y-auto [scrollbar-gutter:stable_both-edges]"
        >
          <ul aria-label="Results" className="column py-1.5">
            <Results search={search} page={page} />
          </ul>
        </div>
      )}
    </main>
  );
}
