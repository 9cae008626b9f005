export interface TreeNode {
  /** Also the row's id in the page. */
  key: string;
  projectId: number;
  /** Null on a project's own row. */
  sessionId: string | null;
  expanded: boolean;
  position: number;
  siblings: number;
}

const projectKey = (id: number): string => `project-${id}`;
export const sessionKey = (id: string): string => `session-${encodeURIComponent(id)}`;

/** The rows that can be seen, top to bottom. */
export function flattenTree(
  projectIds: number[],
  order: ReadonlyMap<number, string[]>,
  collapsed: Record<number, boolean>,
): TreeNode[] {
  return projectIds.flatMap((projectId, index) => {
    const expanded = !collapsed[projectId];
    const ids = expanded ? (order.get(projectId) ?? []) : [];
    const shared = { projectId, expanded };
    return [
      { ...shared, key: projectKey(projectId), sessionId: null, position: index + 1, siblings: projectIds.length },
      ...ids.map((id, at) => ({
        ...shared,
        key: sessionKey(id),
        sessionId: id,
        position: at + 1,
        siblings: ids.length,
      })),
    ];
  });
}

/** What a key does on the row at `index`, by the ARIA tree pattern: a row to move to, or an action on this one. */
export function treeKeyAction(nodes: TreeNode[], index: number, key: string): number | 'toggle' | 'open' | null {
  const node = nodes[index];
  if (!node) return null;
  const isProject = node.sessionId === null;
  switch (key) {
    case 'ArrowDown':
      return Math.min(index + 1, nodes.length - 1);
    case 'ArrowUp':
      return Math.max(index - 1, 0);
    case 'Home':
      return 0;
    case 'End':
      return nodes.length - 1;
    case 'ArrowLeft':
      if (!isProject) return index - node.position;
      return node.expanded ? 'toggle' : index;
    case 'ArrowRight':
      if (!node.expanded) return 'toggle';
      return isProject && nodes[index + 1]?.sessionId ? index + 1 : index;
    case 'Enter':
    case ' ':
      return 'open';
    default:
      return null;
  }
}
