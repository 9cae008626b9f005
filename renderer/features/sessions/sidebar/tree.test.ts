import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { flattenTree, treeKeyAction } from './tree.ts';

const projects = fc.array(fc.record({ sessions: fc.nat(4), collapsed: fc.boolean() }), { minLength: 1 });

test('keys never leave the tree, and Left and Right stay within a project', () => {
  fc.assert(
    fc.property(projects, (list) => {
      const order = new Map(
        list.map(({ sessions }, id) => [id, Array.from({ length: sessions }, (_, at) => `${id} ${at}`)]),
      );
      const nodes = flattenTree([...order.keys()], order, { ...list.map(({ collapsed }) => collapsed) });
      expect(nodes).toHaveLength(
        list.reduce((sum, { sessions, collapsed }) => sum + 1 + (collapsed ? 0 : sessions), 0),
      );

      nodes.forEach((node, index) => {
        for (const key of ['ArrowUp', 'ArrowDown', 'Home', 'End'])
          expect(nodes[treeKeyAction(nodes, index, key)]).toBeDefined();
        const [left, right] = ['ArrowLeft', 'ArrowRight'].map((key) => treeKeyAction(nodes, index, key));
        if (node.sessionId === null && node.expanded) expect(left).toBe('toggle');
        else expect(nodes[left]).toMatchObject({ projectId: node.projectId, sessionId: null });
        if (node.expanded) expect(nodes[right].projectId).toBe(node.projectId);
        else expect(right).toBe('toggle');
      });
    }),
  );
});
