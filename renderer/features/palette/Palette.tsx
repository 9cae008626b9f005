import { type ReactNode, useEffect, useMemo, useState } from 'react';
import type { Archived } from '../../../shared/api/archive.ts';
import { useComputer } from '../../app/client/computer.ts';
import { useCall } from '../../app/client/useCall.ts';
import { offeredActions } from '../../app/commands.ts';
import { closeDialogThen, showDialog, useView } from '../../app/navigation.ts';
import { isShortcut, shortcutLabel } from '../../app/shortcuts.ts';
import { Keys } from '../../ui/Button.tsx';
import { type ResultGroup, SearchDialog } from '../../ui/SearchDialog.tsx';
import { HitRow } from '../search/HitRow.tsx';
import { showSearch } from '../search/wanted.ts';
import { needsUser, StatusIcon } from '../sessions/status.tsx';
import { archivedEntries, type Entry, hitEntries, projectEntries, sessionEntries } from './entries.ts';
import { rank } from './rank.ts';

const SUGGESTED = 5;
const FOUND = 20;
const MESSAGES = 6;
/** The other groups follow these, by name. */
const FIRST_GROUPS = ['Session', 'Go to', 'General'];
const placeOf = (group: string): string => (FIRST_GROUPS.includes(group) ? String(FIRST_GROUPS.indexOf(group)) : group);

function EntryRow({ title, hint, shortcut, session, hit }: Omit<Entry, 'key'>): ReactNode {
  if (hit) return <HitRow hit={hit} brief />;
  return (
    <>
      {session && <StatusIcon session={session} />}
      <span className="truncate">{title}</span>{' '}
      <span className="min-w-12 flex-1 truncate text-dim text-small">{hint}</span>
      {shortcut && <Keys className="text-dim">{shortcut}</Keys>}
    </>
  );
}

export function Palette({ onClose }: { onClose(): void }): ReactNode {
  const computer = useComputer();
  const view = useView();
  const [query, setQuery] = useState('');
  // As they were on opening, so that nothing moves under the user's finger.
  const [workspace] = useState(() => computer.workspace.getState());
  const [actions] = useState(() => offeredActions().map((action, index) => ({ ...action, key: `action ${index}` })));
  const [inArchive, setInArchive] = useState<Archived[]>([]);
  useEffect(() => computer.subscribe('archive', {}, { state: setInArchive, event: () => {} }), [computer]);
  const { latest: messages } = useCall('search.find', { query, limit: MESSAGES });

  const { sessions, archived, projects } = useMemo(() => {
    const byId = new Map(workspace.projects.map((project) => [project.id, project]));
    return {
      sessions: sessionEntries(computer, [...workspace.sessions.values()], byId),
      archived: archivedEntries(computer, inArchive, byId),
      projects: projectEntries(computer, workspace.projects),
    };
  }, [computer, workspace, inArchive]);

  function suggest(): ResultGroup<Entry>[] {
    const inView = view.kind === 'session' ? view.id : null;
    const others = sessions.filter(({ session }) => session?.id !== inView);
    const { waiting = [], rest = [] } = Object.groupBy(others, ({ session }) =>
      session && needsUser(session) ? 'waiting' : 'rest',
    );
    const byGroup = Map.groupBy(actions, ({ group }) => group);
    return [
      { label: 'Needs you', items: waiting.slice(0, SUGGESTED) },
      { label: 'Recent', items: rest.slice(0, SUGGESTED) },
      ...[...byGroup]
        .sort(([a], [b]) => placeOf(a).localeCompare(placeOf(b)))
        .map(([label, items]) => ({ label, items })),
    ];
  }

  function search(words: string): ResultGroup<Entry>[] {
    const groups: ResultGroup<Entry>[] = [
      { label: 'Actions', items: actions },
      { label: 'Projects', items: projects },
      { label: 'Sessions', items: sessions },
      { label: 'Archived', items: archived },
    ];
    const run = (): void => showDialog(computer, { kind: 'history', query: words });
    const inPrompts = { key: 'prompts', title: `Search prompts for “${words}”`, run };
    const inMessages = {
      key: 'messages',
      title: `Search all messages for “${words}”`,
      shortcut: shortcutLabel('search'),
      run: () => showSearch(computer, words),
    };
    // Messages come later than the rest, so they go last, where they move nothing.
    return [
      ...rank(words, groups, FOUND),
      { label: 'Search', items: [inMessages, inPrompts] },
      { label: 'Messages', items: hitEntries(computer, messages?.hits ?? [], words) },
    ];
  }

  return (
    <SearchDialog
      title="Search everything"
      placeholder="Search actions, sessions, projects and messages"
      query={query}
      onQuery={setQuery}
      groups={query.trim() ? search(query.trim()) : suggest()}
      renderItem={({ key: _key, ...entry }) => <EntryRow {...entry} />}
      onChoose={({ run }) => closeDialogThen(computer, run)}
      onKeyDown={(event) => {
        if (!isShortcut(event.nativeEvent, 'palette')) return;
        event.preventDefault();
        event.stopPropagation();
        onClose();
      }}
      onClose={onClose}
      empty={null}
    />
  );
}
