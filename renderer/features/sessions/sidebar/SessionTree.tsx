import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from 'react';
import { VList, type VListHandle } from 'virtua';
import { useComputer, useUiState, useWorkspace } from '../../../app/client/computer.ts';
import { showNewSession, showSession } from '../../../app/navigation.ts';
import { ProjectRow, SessionRow } from './TreeRows.tsx';
import { flattenTree, sessionKey, type TreeNode, treeKeyAction } from './tree.ts';
import { useSelectedSessionId } from './useSessionCommands.ts';

const noneCollapsed: Record<number, boolean> = {};

/** Focus stays on the tree, which names its active row: rows come and go as it scrolls. */
export function SessionTree(): ReactNode {
  const computer = useComputer();
  const projects = useWorkspace((workspace) => workspace.projects);
  const order = useWorkspace((workspace) => workspace.order);
  const [collapsed, setCollapsed] = useUiState('sidebar.collapsed', noneCollapsed);
  const selected = useSelectedSessionId();
  const [activeKey, setActiveKey] = useState<string | null>(null);
  const list = useRef<VListHandle>(null);

  const nodes = useMemo(
    () =>
      flattenTree(
        projects.map(({ id }) => id),
        order,
        collapsed,
      ),
    [projects, order, collapsed],
  );
  const indexOf = (key: string | null): number => nodes.findIndex((node) => node.key === key);
  const active = Math.max(0, indexOf(activeKey));
  const toggle = ({ projectId, expanded }: TreeNode): void => setCollapsed({ ...collapsed, [projectId]: expanded });

  function moveTo(index: number): void {
    const node = nodes[index];
    if (!node) return;
    setActiveKey(node.key);
    list.current?.scrollToIndex(index, { align: 'nearest' });
  }

  const reveal = useEffectEvent((id: string) => moveTo(indexOf(sessionKey(id))));
  useEffect(() => {
    if (selected !== null) reveal(selected);
  }, [selected]);

  function onKeyDown(event: KeyboardEvent): void {
    const node = nodes[active];
    if (!node || event.altKey || event.ctrlKey || event.metaKey || event.target !== event.currentTarget) return;
    const action = treeKeyAction(nodes, active, event.key);
    if (action === null) return;
    event.preventDefault();
    if (action === 'toggle') toggle(node);
    else if (action !== 'open') moveTo(action);
    else if (node.sessionId === null) showNewSession(computer, node.projectId);
    else showSession(computer, node.sessionId);
  }

  if (nodes.length === 0) return <p className="px-4 py-1 text-dim text-small">Repositories you add go here.</p>;
  return (
    <VList
      ref={list}
      role="tree"
      aria-label="Projects and sessions"
      aria-activedescendant={nodes[active]?.key}
      tabIndex={0}
      className="group/tree outline-none"
      data={nodes}
      keepMounted={[active]}
      onKeyDown={onKeyDown}
    >
      {(node, index) =>
        node.sessionId === null ? (
          <ProjectRow key={node.key} node={node} active={index === active} onToggle={() => toggle(node)} />
        ) : (
          <SessionRow
            key={node.key}
            node={node}
            id={node.sessionId}
            active={index === active}
            selected={node.sessionId === selected}
          />
        )
      }
    </VList>
  );
}
