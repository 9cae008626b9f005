import type { Archived } from '../../../shared/api/archive.ts';
import type { Project } from '../../../shared/api/projects.ts';
import type { Hit } from '../../../shared/api/search.ts';
import type { ListedSession } from '../../../shared/api/workspace.ts';
import type { Computer } from '../../app/client/computer.ts';
import type { Action } from '../../app/commands.ts';
import { showDialog, showHit, showNewSession, showSession } from '../../app/navigation.ts';
import { facts } from '../../ui/format.ts';
import { lastActive } from '../overview/sorting.ts';
import type { Searchable } from './rank.ts';

export interface Entry extends Action, Searchable {
  key: string;
  session?: ListedSession;
  hit?: Hit;
}

type Projects = ReadonlyMap<number, Project>;

const entryOf = (
  computer: Computer,
  { id, name, projectId, branch }: ListedSession | Archived,
  projects: Projects,
): Entry => ({
  key: `session ${id}`,
  title: name,
  hint: facts(projects.get(projectId)?.name, branch),
  run: () => showSession(computer, id),
});

/** The most recently active first. */
export const sessionEntries = (computer: Computer, sessions: ListedSession[], projects: Projects): Entry[] =>
  sessions
    .toSorted((a, b) => lastActive(b) - lastActive(a))
    .map((session) => ({ ...entryOf(computer, session, projects), session }));

export const archivedEntries = (computer: Computer, archived: Archived[], projects: Projects): Entry[] =>
  archived.map((session) => ({ ...entryOf(computer, session, projects), weight: 0.8 }));

export const projectEntries = (computer: Computer, projects: Project[]): Entry[] =>
  projects.flatMap(({ id, name }) => [
    { key: `project ${id}`, title: name, hint: 'New session', run: () => showNewSession(computer, id) },
    {
      key: `project ${id} settings`,
      title: name,
      hint: 'Project settings',
      weight: 0.95,
      run: () => showDialog(computer, { kind: 'project-settings', id }),
    },
  ]);

export const hitEntries = (computer: Computer, hits: Hit[], query: string): Entry[] =>
  hits.map((hit) => ({ key: `hit ${hit.id}`, title: hit.snippet, hit, run: () => showHit(computer, hit, query) }));
