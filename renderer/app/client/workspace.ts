import type { Project } from '../../../shared/api/projects.ts';
import type { Session } from '../../../shared/api/sessions.ts';
import type { Job, WorkspaceEvent, WorkspaceState } from '../../../shared/api/workspace.ts';

export interface Workspace {
  projects: Project[];
  /** Those not archived. */
  sessions: ReadonlyMap<string, Session>;
  /** Each project's session ids in order. It changes only with that order, so lists need not follow every session. */
  order: ReadonlyMap<number, string[]>;
  jobs: Job[];
  costTodayUsd: number;
}

const sortProjects = (projects: Project[]): Project[] =>
  projects.toSorted((a, b) => a.displayOrder - b.displayOrder || a.id - b.id);

function withSessions(list: Session[]): Pick<Workspace, 'sessions' | 'order'> {
  const sorted = list.toSorted((a, b) => a.displayOrder - b.displayOrder || a.createdAt.localeCompare(b.createdAt));
  const byProject = Map.groupBy(sorted, (session) => session.projectId);
  return {
    sessions: new Map(sorted.map((session) => [session.id, session])),
    order: new Map([...byProject].map(([projectId, sessions]) => [projectId, sessions.map(({ id }) => id)])),
  };
}

export const toWorkspace = (state: WorkspaceState): Workspace => ({
  ...state,
  projects: sortProjects(state.projects),
  ...withSessions(state.sessions),
});

export function applyWorkspaceEvent(workspace: Workspace, event: WorkspaceEvent): Workspace {
  const sessionsBut = (drop: (session: Session) => boolean): Session[] =>
    [...workspace.sessions.values()].filter((session) => !drop(session));

  switch (event.type) {
    case 'project': {
      const { project } = event;
      const others = workspace.projects
        .filter(({ id }) => id !== project.id)
        .map((other) => (project.active && other.active ? { ...other, active: false } : other));
      return { ...workspace, projects: sortProjects([...others, project]) };
    }
    case 'project-removed':
      return {
        ...workspace,
        projects: workspace.projects.filter(({ id }) => id !== event.id),
        ...withSessions(sessionsBut(({ projectId }) => projectId === event.id)),
      };
    case 'session': {
      const { session } = event;
      if (!session.archived && workspace.sessions.get(session.id)?.displayOrder === session.displayOrder) {
        return { ...workspace, sessions: new Map(workspace.sessions).set(session.id, session) };
      }
      const others = sessionsBut(({ id }) => id === session.id);
      return { ...workspace, ...withSessions(session.archived ? others : [...others, session]) };
    }
    case 'session-deleted':
      return { ...workspace, ...withSessions(sessionsBut(({ id }) => id === event.id)) };
    case 'jobs':
      return { ...workspace, jobs: event.jobs };
    case 'cost':
      return { ...workspace, costTodayUsd: event.costTodayUsd };
  }
}
