import { Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ListedSession } from '../../shared/api/workspace.ts';
import { AgentLimits } from '../features/availability/AgentLimits.tsx';
import { QueueStatus } from '../features/landing/QueueStatus.tsx';
import { AllowNotifications } from '../features/notifications/NotificationSettings.tsx';
import { isRunning, useSessionCount } from '../features/sessions/status.tsx';
import { StoreHealth } from '../features/storage/StoreHealth.tsx';
import { Button } from '../ui/Button.tsx';
import { dollars } from '../ui/format.ts';
import { useComputer, useConnected, useWorkspace } from './client/computer.ts';

export function DisconnectedBar(): ReactNode {
  const { retry } = useComputer();
  if (useConnected()) return null;
  return (
    <div role="alert" className="row flex-none justify-center border-b bg-warn/10 px-4 py-1.5">
      <Unplug className="text-warn" />
      <span>
        <b className="font-semibold">Disconnected from Crystal.</b> This page reconnects once it is running again, and
        keeps what you type.
      </span>
      <Button look="small" onClick={retry}>
        Try now
      </Button>
    </div>
  );
}

const isHeld = ({ waitsFor }: ListedSession): boolean => waitsFor === 'agent' || waitsFor === 'slot';
const isScheduled = ({ waitsFor }: ListedSession): boolean => waitsFor === 'time';

export function StatusBar(): ReactNode {
  const { banner } = useComputer().info;
  const connected = useConnected();
  const running = useSessionCount(isRunning);
  const held = useSessionCount(isHeld);
  const scheduled = useSessionCount(isScheduled);
  const jobs = useWorkspace((workspace) => workspace.jobs);
  const cost = useWorkspace((workspace) => workspace.costTodayUsd);

  return (
    <footer className="row h-6.5 flex-none gap-4.5 whitespace-nowrap border-t bg-side px-4 text-dim text-small">
      <span>{connected ? `${running || 'Nothing'} running` : 'Offline'}</span>
      {held > 0 && <span>{held} waiting</span>}
      {scheduled > 0 && <span>{scheduled} scheduled</span>}
      <QueueStatus />
      <StoreHealth />
      {jobs.map((job) => (
        <span key={job.id} className="truncate">
          {job.title}
        </span>
      ))}
      <span title={banner ?? undefined} className="flex-1 truncate text-center text-warn">
        {banner}
      </span>
      <span className="empty:hidden">
        <AllowNotifications look="link" />
      </span>
      <AgentLimits />
      <span>{dollars(cost)} today</span>
    </footer>
  );
}
