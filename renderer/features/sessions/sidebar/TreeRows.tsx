import { clsx } from 'clsx';
import { ChevronDown, ChevronRight, Plus, Settings } from 'lucide-react';
import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { useComputer, useProject, useWorkspace } from '../../../app/client/computer.ts';
import { useCall } from '../../../app/client/useCall.ts';
import { showDialog, showNewSession, showSession } from '../../../app/navigation.ts';
import { IconButton } from '../../../ui/Button.tsx';
import { useWindowFocus } from '../../../ui/useWindow.ts';
import { isWorking, needsUser, ShortFact, StatusIcon, useSessionCount } from '../status.tsx';
import type { TreeNode } from './tree.ts';

interface RowProps {
  node: TreeNode;
  /** The row that the keyboard is on. */
  active: boolean;
}

function Row({ node, active, className, ...props }: RowProps & ComponentProps<'div'>): ReactNode {
  return (
    <div className={clsx('px-2', node.sessionId === null && node.position > 1 && 'pt-2')}>
      {/* biome-ignore lint/a11y/useFocusableInteractive: the tree holds focus, and names this row as its active one */}
      <div
        id={node.key}
        role="treeitem"
        aria-level={node.sessionId === null ? 1 : 2}
        aria-posinset={node.position}
        aria-setsize={node.siblings}
        className={clsx(
          'group row h-7 cursor-default select-none rounded-md px-2 hover:bg-hover/60 aria-selected:bg-hover',
          active && '-outline-offset-2 outline-accent group-focus-visible/tree:outline-2',
          className,
        )}
        {...props}
      />
    </div>
  );
}

export function SessionRow({ id, selected, ...row }: RowProps & { id: string; selected: boolean }): ReactNode {
  const computer = useComputer();
  const session = useWorkspace(({ sessions }) => sessions.get(id));
  if (!session) return null;
  return (
    <Row {...row} aria-selected={selected} className="pl-5.5" onClick={() => showSession(computer, id)}>
      <StatusIcon session={session} />
      <span
        title={session.name}
        className={clsx('flex-1 truncate', session.attention === 'unread' && !isWorking(session) && 'font-semibold')}
      >
        {session.name}
      </span>
      <span className="flex-none text-dim text-small">
        <ShortFact session={session} />
      </span>
    </Row>
  );
}

/** The main checkout's branch. It is changed outside Crystal, so it is read again on coming back. */
function CheckoutBranch({ id }: { id: number }): ReactNode {
  const { data, reload } = useCall('projects.branches', { id });
  useWindowFocus(reload);
  return data?.current;
}

function HiddenSessions({ id }: { id: number }): ReactNode {
  const total = useWorkspace(({ order }) => order.get(id)?.length ?? 0);
  const waiting = useSessionCount((session) => session.projectId === id && needsUser(session));
  return waiting > 0 ? <span className="text-warn">{waiting} waiting</span> : total;
}

export function ProjectRow({ onToggle, ...row }: RowProps & { onToggle(): void }): ReactNode {
  const computer = useComputer();
  const { projectId: id, expanded } = row.node;
  const project = useProject(id);
  if (!project) return null;
  const only = (action: () => void) => (event: MouseEvent) => {
    event.stopPropagation();
    action();
  };
  return (
    <Row {...row} aria-expanded={expanded} onClick={onToggle}>
      {expanded ? <ChevronDown className="text-dim" /> : <ChevronRight className="text-dim" />}
      <span title={project.path} className="flex-1 truncate font-semibold">
        {project.name}
      </span>
      <span className="max-w-[45%] truncate text-dim text-small group-hover:hidden">
        {expanded ? <CheckoutBranch id={id} /> : <HiddenSessions id={id} />}
      </span>
      <span className="-mr-1.5 hidden group-hover:flex">
        <IconButton
          icon={Settings}
          label={`Settings for ${project.name}`}
          tabIndex={-1}
          onClick={only(() => showDialog(computer, { kind: 'project-settings', id }))}
        />
        <IconButton
          icon={Plus}
          label={`New session in ${project.name}`}
          tabIndex={-1}
          onClick={only(() => showNewSession(computer, id))}
        />
      </span>
    </Row>
  );
}
