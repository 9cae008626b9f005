import { Archive, Plus, Settings } from 'lucide-react';
import type { ReactNode } from 'react';
import { useComputer } from '../../../app/client/computer.ts';
import { show, showDialog, showNewSession, useView } from '../../../app/navigation.ts';
import { PlaceLinks } from '../../../app/PlaceLinks.tsx';
import { shortcutLabel } from '../../../app/shortcuts.ts';
import { SidebarLink } from '../../../ui/SidebarLink.tsx';
import { Offers } from '../../headless/Offers.tsx';
import { ProjectList } from './ProjectList.tsx';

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
      <PlaceLinks />
      <ProjectList />
      <Offers />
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
