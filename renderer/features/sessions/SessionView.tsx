import { memo, type ReactNode, useEffect, useState } from 'react';
import { useStore } from 'zustand';
import { useComputer } from '../../app/client/computer.ts';
import { useCommand } from '../../app/commands.ts';
import { showNewSession, usePane } from '../../app/navigation.ts';
import { ViewHeader, WithPane } from '../../app/panes.tsx';
import { Boundary } from '../../ui/Boundary.tsx';
import { Button } from '../../ui/Button.tsx';
import { Empty } from '../../ui/Empty.tsx';
import { ChangesPane } from '../changes/ChangesPane.tsx';
import { Reviewing } from '../changes/Reviewing.tsx';
import { useShowTurn } from '../changes/tabs.ts';
import { WithPreview } from '../preview/WithPreview.tsx';
import { useRunTabs } from '../runs/useRunTabs.tsx';
import { useTerminals } from '../terminals/useTerminals.ts';
import { TerminalButton, WithTerminals } from '../terminals/WithTerminals.tsx';
import { RawView } from '../transcript/RawView.tsx';
import { Transcript } from '../transcript/Transcript.tsx';
import { SessionComposer } from './composer/SessionComposer.tsx';
import { MarkViewed } from './MarkViewed.tsx';
import { OpenSessionContext, openSession, useIsSettled } from './open-session.ts';
import { SessionHeader } from './SessionHeader.tsx';

/** The conversation is what was asked for, so this is drawn, and its diff is read, only once that is on screen. */
const Changes = memo(function Changes(): ReactNode {
  return (
    useIsSettled() && (
      <Boundary what="The changes">
        <ChangesPane />
      </Boundary>
    )
  );
});

function Panes(): ReactNode {
  const changes = usePane('changes');
  const terminals = useTerminals();
  const runTabs = useRunTabs();
  const [raw, setRaw] = useState(false);
  const showTurn = useShowTurn();
  useCommand('toggle-changes', () => changes.setOpen(!changes.open));

  return (
    <WithPane pane="changes" content={<Changes />}>
      <main className="@container flex h-full flex-col">
        <SessionHeader raw={raw} onRaw={setRaw}>
          <TerminalButton terminals={terminals} />
        </SessionHeader>
        <WithTerminals terminals={terminals} extension={runTabs}>
          <WithPreview>
            <div className="@container flex h-full flex-col">
              {raw ? <RawView onClose={() => setRaw(false)} /> : <Transcript onChanges={showTurn} />}
              <SessionComposer />
            </div>
          </WithPreview>
        </WithTerminals>
      </main>
    </WithPane>
  );
}

export function SessionView({ id }: { id: string }): ReactNode {
  const computer = useComputer();
  const [open] = useState(() => openSession(computer, id));
  useEffect(() => open.watch(), [open]);
  const session = useStore(open.store, (state) => state.session);
  const gone = useStore(open.store, (state) => state.gone);

  if (session && !gone) {
    return (
      <OpenSessionContext value={open}>
        <MarkViewed session={session} />
        <Reviewing>
          <Panes />
        </Reviewing>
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
