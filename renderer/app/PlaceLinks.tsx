import { BookMarked, History, LayoutGrid, Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { needsUser, useCountEverywhere } from '../features/sessions/status.tsx';
import { count } from '../ui/format.ts';
import { SidebarLink } from '../ui/SidebarLink.tsx';
import { useComputer } from './client/computer.ts';
import { show, showDialog, useView } from './navigation.ts';
import { shortcutLabel } from './shortcuts.ts';

/** The places that span every project. */
export function PlaceLinks(): ReactNode {
  const computer = useComputer();
  const { kind } = useView();
  const waiting = useCountEverywhere(needsUser);
  return (
    <>
      <SidebarLink
        icon={Search}
        label="Search everything"
        shortcut={shortcutLabel('palette')}
        onClick={() => showDialog(computer, { kind: 'palette' })}
      />
      <SidebarLink
        icon={LayoutGrid}
        label="Overview"
        shortcut={shortcutLabel('overview')}
        current={kind === 'overview'}
        onClick={() => show(computer, { kind: 'overview' })}
      >
        {waiting > 0 && (
          <span className="flex-none text-small text-warn">{count(waiting, 'needs you', 'need you')}</span>
        )}
      </SidebarLink>
      <SidebarLink
        icon={BookMarked}
        label="Memory"
        current={kind === 'memory'}
        onClick={() => show(computer, { kind: 'memory' })}
      />
      <SidebarLink
        icon={History}
        label="Prompt history"
        shortcut={shortcutLabel('history')}
        onClick={() => showDialog(computer, { kind: 'history', query: '' })}
      />
    </>
  );
}
