import { type ReactNode, useEffect, useState } from 'react';
import { VList } from 'virtua';
import type { Session } from '../../../shared/api/sessions.ts';
import { useComputer, useProject } from '../../app/client/computer.ts';
import { useCall } from '../../app/client/useCall.ts';
import { showSession } from '../../app/navigation.ts';
import { ViewHeader } from '../../app/panes.tsx';
import { Button } from '../../ui/Button.tsx';
import { Empty } from '../../ui/Empty.tsx';
import { facts, localTime } from '../../ui/format.ts';
import { LineCounts } from '../../ui/LineCounts.tsx';
import { FailureNotice } from '../../ui/Notice.tsx';
import { useAction } from '../../ui/useAction.ts';
import { restoreSession } from './archive.ts';
import { DeleteSessionDialog } from './DeleteSessionDialog.tsx';

const lastActive = (session: Session): string => session.lastActivity ?? session.createdAt;

function ArchivedRow({ session, onDelete }: { session: Session; onDelete(): void }): ReactNode {
  const computer = useComputer();
  const project = useProject(session.projectId);
  const { run, busy, failure } = useAction();
  return (
    <article aria-label={session.name} className="column">
      <div className="row border-b py-2">
        <button
          type="button"
          className="group min-w-0 flex-1 rounded-md text-left"
          onClick={() => showSession(computer, session.id)}
        >
          <span className="block truncate font-medium group-hover:underline">{session.name}</span>
          <span className="block truncate text-dim text-small">
            {facts(project?.name, session.branch, localTime(lastActive(session)))}
          </span>
        </button>
        <span className="mr-2 text-small">
          <LineCounts additions={session.additions} deletions={session.deletions} />
        </span>
        <Button look="small" disabled={busy} onClick={() => run(() => restoreSession(computer, session.id))}>
          {busy ? 'Restoring…' : 'Restore'}
        </Button>
        <Button look="small" onClick={onDelete}>
          Delete…
        </Button>
      </div>
      <FailureNotice failure={failure} />
    </article>
  );
}

export function ArchivedView(): ReactNode {
  const computer = useComputer();
  const { data, failure, reload } = useCall('sessions.list', { all: true });
  const [deleting, setDeleting] = useState<Session | null>(null);
  useEffect(
    () => computer.workspace.subscribe((now, before) => now.order !== before.order && reload()),
    [computer, reload],
  );
  const archived = data
    ?.filter((session) => session.archived)
    .sort((a, b) => lastActive(b).localeCompare(lastActive(a)));

  return (
    <main className="@container flex h-full flex-col">
      <ViewHeader>
        <h1 className="font-semibold">Archived sessions</h1>
      </ViewHeader>
      <FailureNotice failure={failure} />
      {archived?.length === 0 ? (
        <Empty title="Nothing is archived">
          Archive a session from its menu when you are done with it. That frees its worktree and keeps all its work
          here.
        </Empty>
      ) : (
        <VList data={archived ?? []} className="py-3">
          {(session) => <ArchivedRow key={session.id} session={session} onDelete={() => setDeleting(session)} />}
        </VList>
      )}
      {deleting && <DeleteSessionDialog session={deleting} onClose={() => setDeleting(null)} />}
    </main>
  );
}
