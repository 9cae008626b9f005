import { expect, test } from 'vitest';
import { applyWorkspaceEvent, toWorkspace } from './workspace.ts';

const session = (id, displayOrder, more) => ({
  id,
  projectId: 1,
  displayOrder,
  createdAt: '',
  archived: false,
  ...more,
});
const workspace = toWorkspace({
  projects: [{ id: 1, active: true, displayOrder: 0 }],
  sessions: [session('b', 1), session('a', 0)],
  jobs: [],
  costTodayUsd: 0,
});

test('a change to one session leaves the order and the other sessions untouched, so only its row is drawn again', () => {
  const next = applyWorkspaceEvent(workspace, { type: 'session', session: session('a', 0, { name: 'New' }) });
  expect(next.sessions.get('a').name).toBe('New');
  expect(next.order).toBe(workspace.order);
  expect(next.sessions.get('b')).toBe(workspace.sessions.get('b'));
});

test('an archived session leaves, and returns to its place when restored', () => {
  const archived = applyWorkspaceEvent(workspace, { type: 'session', session: session('a', 0, { archived: true }) });
  expect(archived.order.get(1)).toEqual(['b']);
  expect(applyWorkspaceEvent(archived, { type: 'session', session: session('a', 0) }).order.get(1)).toEqual(['a', 'b']);
});

test('one project is active at a time, and a removed one takes its sessions', () => {
  const two = applyWorkspaceEvent(workspace, { type: 'project', project: { id: 2, active: true, displayOrder: 1 } });
  expect(two.projects.map(({ active }) => active)).toEqual([false, true]);
  expect(applyWorkspaceEvent(two, { type: 'project-removed', id: 1 }).sessions.size).toBe(0);
});
