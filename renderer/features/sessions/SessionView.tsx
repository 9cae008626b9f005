import { type ReactNode, useEffect, useState } from 'react';
import { useStore } from 'zustand';
import { useComputer, useConnected } from '../../app/client/computer.ts';
import { useCommand } from '../../app/commands.ts';
import { showNewSession, usePane } from '../../app/navigation.ts';
import { ViewHeader, WithPane } from '../../app/panes.tsx';
import { Boundary } from '../../ui/Boundary.tsx';
import { Button } from '../../ui/Button.tsx';
import { Empty } from '../../ui/Empty.tsx';
import { usePageVisible } from '../../ui/useWindow.ts';
import { ChangesPane } from '../changes/ChangesPane.tsx';
import { RawView } from '../transcript/RawView.tsx';
import { Transcript } from '../transcript/Transcript.tsx';
import { SessionComposer } from './composer/SessionComposer.tsx';
import { OpenSessionContext, openSession, useSession } from './open-session.ts';
import { SessionHeader } from './SessionHeader.tsx';

function MarkViewed(): null {
  const computer = useComputer();
  const { id, attention, status } = useSession();
  const watching = [usePageVisible(), useConnected()].every(Boolean);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each change of attention or status has now been seen
  useEffect(() => {
    if (!watching) return;
    // Failing only leaves it unread.
    const mark = (): void => void computer.call('sessions.markViewed', { id }).catch(() => {});
    mark();
    return mark;
  }, [computer, id, watching, attention, status]);
  return null;
}

function Panes(): ReactNode {
  const changes = usePane('changes');
  const [raw, setRaw] = useState(false);
  /** Null is all turns. */
  const [turn, setTurn] = useState<number | null>(null);
  useCommand('toggle-changes', () => changes.setOpen(!changes.open));

  function showChanges(number: number): void {
    setTurn(number);
    changes.setOpen(true);
  }

  const pane = (
    <Boundary what="The changes">
      <ChangesPane turn={turn} onTurn={setTurn} />
    </Boundary>
  );
  return (
    <WithPane pane="changes" content={pane}>
      <main className="@container flex h-full flex-col">
        <SessionHeader raw={raw} onRaw={setRaw} />
        {raw ? <RawView onClose={() => setRaw(false)} /> : <Transcript onChanges={showChanges} />}
        <SessionComposer />
      </main>
    </WithPane>
  );
}

export function SessionView({ id }: { id: string }): ReactNode {
  const computer = useComputer();
  const [open] = useState(() => openSession(computer, id));
  useEffect(() => open.watch(), [open]);
  const known = useStore(open.store, ({ session }) => session !== null);
  const gone = useStore(open.store, (state) => state.gone);

  if (known && !gone) {
    return (
      <OpenSessionContext value={open}>
        <MarkViewed />
        <Panes />
      </OpenSessionContext>
    );
  }
  return (
    <main className="flex h-full flex-col">
      <ViewHeader />
      {gone && (
        <Empty title="This session cannot be opened">
          <p>{gone.message}</p>
          <Button className="mt-2 text-text" onClick={() => showNewSession(computer)}>
            Start a session
          </Button>
        </Empty>
      )}
    </main>
  );
}
