import type { Item, Target, Undo } from '../../../shared/api/folders.ts';
import { AppError } from '../../../shared/errors.ts';
import { count } from '../../../shared/util/count.ts';
import type { Computer } from '../../core/computer/computer.ts';
import { nodeKey, sessionsIn, type TreeNode } from '../../core/workspace/tree.ts';
import { enqueueChange, offerUndo } from '../../features/sessions/undo.ts';
import { toast } from '../../ui/toasts.tsx';
import {
  type Destination,
  destinationForStep,
  folderIdOf,
  orderAfter,
  outermost,
  type Step,
  siblingsIn,
  whyCannotMove,
} from './destinations.ts';
import { containerName } from './filter.ts';
import { nodesOf } from './selection.ts';
import { NONE, reveal, setFilter, sidebarOf } from './state.ts';

export function nameOf(computer: Computer, node: TreeNode): string {
  const workspace = computer.workspace.getState();
  return node.kind === 'session' ? (workspace.sessions.get(node.id)?.name ?? '') : containerName(workspace, node);
}

export function describe(computer: Computer, nodes: TreeNode[]): string {
  const [first] = nodes;
  if (!first) return '';
  if (nodes.length === 1) return `“${nameOf(computer, first)}”`;
  const kinds = [...Map.groupBy(nodes, ({ kind }) => kind)].map(([kind, { length }]) => count(length, kind));
  return new Intl.ListFormat('en-GB').format(kinds);
}

const itemOf = ({ kind, id }: TreeNode): Item => ({ kind: kind === 'folder' ? kind : 'session', id });

const targetOf = (parent: TreeNode, before: TreeNode | null): Target => ({
  projectId: parent.projectId,
  parentId: folderIdOf(parent),
  before: before && itemOf(before),
});

async function undoMove(computer: Computer, undo: Undo): Promise<string | undefined> {
  const { skipped } = await computer.call('folders.undo', undo);
  const [first] = undo.runs[0]?.items ?? [];
  if (first) reveal(computer, nodeKey(first.kind, first.id));
  return skipped > 0 ? `${count(skipped, 'row')} could not go back, because of a later change.` : undefined;
}

async function moveNow(computer: Computer, nodes: TreeNode[], destination: Destination): Promise<void> {
  const { tree, folders } = computer.workspace.getState();
  const { parent, before } = destination;
  const fault = whyCannotMove(folders, nodes, destination);
  if (fault) return void toast(fault, undefined, { id: 'cannot-move' });
  const [was, order] = [siblingsIn(tree, parent), orderAfter(tree, nodes, destination)];
  if (order.every((node, index) => node === was[index])) return;

  const position = [order.indexOf(nodes[0] as TreeNode) + 1, order.length]
    .map((number) => number.toLocaleString('en'))
    .join(' of ');
  const text = `Moved ${describe(computer, nodes)} to ${parent ? `${nameOf(computer, parent)}, ` : ''}position ${position}.`;
  if (parent) {
    const undo = await computer.call('folders.move', { ...targetOf(parent, before), items: nodes.map(itemOf) });
    return offerUndo(computer, { text, undo: () => undoMove(computer, undo) });
  }
  const arrange = async (projects: TreeNode[]): Promise<undefined> =>
    void (await computer.call('folders.orderProjects', { ids: projects.map(({ projectId }) => projectId) }));
  await arrange(order);
  offerUndo(computer, { text, undo: () => arrange(was) });
}

/** Looks the nodes up again in the current tree, which may have been rebuilt. */
const current = (computer: Computer, nodes: (TreeNode | null)[]): TreeNode[] =>
  nodesOf(
    computer,
    nodes.flatMap((node) => node?.key ?? []),
  );

export function moveRows(computer: Computer, nodes: TreeNode[], destination: Destination): void {
  enqueueChange(computer, async () => {
    const [[parent = null], [before = null]] = [
      current(computer, [destination.parent]),
      current(computer, [destination.before]),
    ];
    if (destination.parent && !parent)
      throw new AppError('place_changed', 'That folder has just been deleted. Choose another.');
    const moving = outermost(current(computer, nodes));
    if (moving.length > 0) await moveNow(computer, moving, { parent, before });
  });
}

const cannotMoveMessages: Record<Step, string> = {
  up: 'It is already first.',
  down: 'It is already last.',
  in: 'There is no folder above it.',
  out: 'It is in no folder.',
};

export function stepRows(computer: Computer, nodes: TreeNode[], step: Step): void {
  enqueueChange(computer, async () => {
    const moving = outermost(current(computer, nodes));
    const destination = destinationForStep(computer.workspace.getState().tree, moving, step);
    if (!destination) return toast(cannotMoveMessages[step], undefined, { id: 'cannot-move' });
    await moveNow(computer, moving, destination);
    const [{ cursor }, keys] = [sidebarOf(computer).getState(), moving.map(({ key }) => key)];
    return reveal(computer, keys.find((key) => key === cursor) ?? keys[0] ?? '');
  });
}

export function startRenaming(computer: Computer, key: string): void {
  reveal(computer, key);
  sidebarOf(computer).setState({ renaming: key, picked: NONE });
}

/** Makes a folder with `contents` in it, and asks for its name. */
export function newFolder(computer: Computer, parent: TreeNode, before: TreeNode | null, contents: TreeNode[]): void {
  enqueueChange(computer, async () => {
    const { id, projectId } = await computer.call('folders.create', {
      ...targetOf(parent, before),
      name: 'New folder',
    });
    const remove = (): Promise<unknown> => computer.call('folders.delete', { projectId, ids: [id] });
    const moved =
      contents.length > 0 &&
      (await computer
        .call('folders.move', { projectId, parentId: id, items: contents.map(itemOf) })
        .catch(async (error) => {
          await remove();
          throw error;
        }));
    offerUndo(computer, {
      text: moved ? `Made a folder for ${describe(computer, contents)}.` : 'Made a folder.',
      async undo() {
        const shortfall = moved ? await undoMove(computer, moved) : undefined;
        if (computer.workspace.getState().folders.has(id)) await remove();
        return shortfall;
      },
    });
    // A filter would hide the new folder.
    setFilter(computer, null);
    startRenaming(computer, nodeKey('folder', id));
  });
}

export function deleteFolders(computer: Computer, chosen: TreeNode[]): void {
  enqueueChange(computer, async () => {
    for (const [projectId, folders] of Map.groupBy(outermost(current(computer, chosen)), (node) => node.projectId)) {
      const kept = sessionsIn(folders).length;
      const text = `Deleted ${describe(computer, folders)}${kept > 0 ? `, and kept ${count(kept, 'session')}` : ''}.`;
      const undo = await computer.call('folders.delete', { projectId, ids: folders.map(({ id }) => id) });
      offerUndo(computer, { text, undo: () => undoMove(computer, undo) });
    }
  });
}

export function rename(computer: Computer, node: TreeNode, wanted: string): void {
  const { kind, id, projectId } = node;
  const was = nameOf(computer, node);
  async function setName(name: string): Promise<undefined> {
    if (kind === 'folder') await computer.call('folders.rename', { id, name });
    else if (kind === 'session') await computer.call('sessions.update', { id, changes: { name } });
    else await computer.call('projects.update', { id: projectId, changes: { name } });
  }
  if (wanted === '' || wanted === was) return;
  enqueueChange(computer, async () => {
    await setName(wanted);
    offerUndo(computer, {
      text: `Renamed “${was}” to “${wanted}”.`,
      undo: async () =>
        nameOf(computer, node) === wanted ? setName(was) : 'It is left as it is, because of a later change.',
    });
  });
}
