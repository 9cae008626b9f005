import { clsx } from 'clsx';
import { Archive, type LucideIcon, Plus, Settings } from 'lucide-react';
import type { ReactNode } from 'react';
import { useComputer } from '../../../app/client/computer.ts';
import { show, showDialog, showNewSession, useView } from '../../../app/navigation.ts';
import { shortcutLabel } from '../../../app/shortcuts.ts';
import { Button, IconButton, Keys } from '../../../ui/Button.tsx';
import { count } from '../../../ui/format.ts';
import { needsUser, useSessionCount } from '../status.tsx';
import { SessionTree } from './SessionTree.tsx';
import { stepToSession, useSelectedSessionId } from './useSessionCommands.ts';

interface LinkProps {
  icon: LucideIcon;
  label: string;
  shortcut?: string;
  current?: boolean;
  onClick(): void;
}

function SidebarLink({ icon: Icon, label, shortcut, current, onClick }: LinkProps): ReactNode {
  return (
    <button
      type="button"
      aria-current={current ? 'page' : undefined}
      className={clsx('row mx-2 h-7 flex-none rounded-md px-2 text-left', current ? 'bg-hover' : 'hover:bg-hover/60')}
      onClick={onClick}
    >
      <Icon />
      <span className="flex-1 truncate">{label}</span>
      {shortcut && <Keys className="text-dim">{shortcut}</Keys>}
    </button>
  );
}

function WaitingCount(): ReactNode {
  const computer = useComputer();
  const selected = useSelectedSessionId();
  const waiting = useSessionCount(needsUser);
  if (waiting === 0) return null;
  return (
    <Button
      look="quiet"
      className="text-warn!"
      title={`Go to the next (${shortcutLabel('next-waiting')})`}
      onClick={() => stepToSession(computer, selected, 1, needsUser)}
    >
      {count(waiting, 'needs you', 'need you')}
    </Button>
  );
}

export function Sidebar(): ReactNode {
  const computer = useComputer();
  const { kind } = useView();
  return (
    <nav aria-label="Sidebar" className="flex h-full flex-col bg-side py-2.5">
      <SidebarLink
        icon={Plus}
        label="New session"
        shortcut={shortcutLabel('new-session')}
        current={kind === 'new-session'}
        onClick={() => showNewSession(computer)}
      />
      <div className="row mt-3 mb-0.5 flex-none gap-0.5 pr-2.5 pl-4">
        <h2 className="flex-1 font-medium text-dim text-small">Projects</h2>
        <WaitingCount />
        <IconButton
          icon={Plus}
          label="Add project"
          shortcut={shortcutLabel('add-project')}
          onClick={() => showDialog(computer, { kind: 'add-project' })}
        />
      </div>
      <div className="mb-2 min-h-0 flex-1">
        <SessionTree />
      </div>
      <SidebarLink
        icon={Archive}
        label="Archived"
        current={kind === 'archived'}
        onClick={() => show(computer, { kind: 'archived' })}
      />
      <SidebarLink
        icon={Settings}
        label="Settings"
        shortcut={shortcutLabel('settings')}
        onClick={() => showDialog(computer, { kind: 'settings' })}
      />
    </nav>
  );
}
