import { Ellipsis } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Project } from '../../../shared/api/projects.ts';
import type { Session } from '../../../shared/api/sessions.ts';
import { useComputer, useProject } from '../../app/client/computer.ts';
import { showDialog, usePane } from '../../app/navigation.ts';
import { ViewHeader } from '../../app/panes.tsx';
import { shortcutLabel } from '../../app/shortcuts.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { facts } from '../../ui/format.ts';
import { Menu, MenuItem, MenuSeparator } from '../../ui/Menu.tsx';
import { attempt, toast } from '../../ui/toasts.tsx';
import { useAgent } from '../agents/store.ts';
import { archiveSession, restoreSession } from './archive.ts';
import { DeleteSessionDialog } from './DeleteSessionDialog.tsx';
import { useSession } from './open-session.ts';
import { CommitsDialog, RenameDialog } from './SessionDialogs.tsx';
import { isWorking } from './status.tsx';

interface HeaderProps {
  raw: boolean;
  onRaw(raw: boolean): void;
}

function describePlace({ branch, baseBranch, ahead, inMainCheckout, archived }: Session): string {
  const head = branch ?? 'detached HEAD';
  const based = baseBranch && baseBranch !== branch ? `${head} → ${baseBranch}` : head;
  return facts(based, inMainCheckout && 'main checkout', ahead > 0 && `${ahead} ahead`, archived && 'archived');
}

function archiveNote({ inMainCheckout }: Session, project: Project | undefined): string {
  if (inMainCheckout) return 'Leaves your checkout as it is.';
  const kept = 'Frees the worktree and keeps all work.';
  return project?.buildScript ? `${kept} Dependency and cache folders go, and are rebuilt on restore.` : kept;
}

const dialogs = { rename: RenameDialog, commits: CommitsDialog, delete: DeleteSessionDialog };

function SessionMenu({ raw, onRaw }: HeaderProps): ReactNode {
  const computer = useComputer();
  const session = useSession();
  const project = useProject(session.projectId);
  const abilities = useAgent(session.agent)?.abilities;
  const [dialog, setDialog] = useState<keyof typeof dialogs | null>(null);
  const { id, archived } = session;
  const working = isWorking(session);
  const OpenDialog = dialog && dialogs[dialog];
  const copyPath = (): Promise<void> =>
    navigator.clipboard.writeText(session.worktreePath).then(() => toast(`Copied ${session.worktreePath}`));

  return (
    <>
      <Menu align="end" trigger={<IconButton icon={Ellipsis} label="Session menu" />}>
        <MenuItem onClick={() => setDialog('rename')}>Rename…</MenuItem>
        {!session.inMainCheckout && <MenuItem onClick={() => setDialog('commits')}>Commit settings…</MenuItem>}
        <MenuItem onClick={() => showDialog(computer, { kind: 'project-settings', id: session.projectId })}>
          Project settings…
        </MenuItem>
        <MenuItem onClick={() => onRaw(!raw)}>{raw ? 'Show the transcript' : 'Show raw output'}</MenuItem>
        <MenuSeparator />
        {!archived && (
          <>
            {abilities?.compact && (
              <MenuItem onClick={() => attempt(computer.call('sessions.compact', { id }))}>Compact context</MenuItem>
            )}
            <MenuItem disabled={working} onClick={() => attempt(computer.call('sessions.clearContext', { id }))}>
              Clear context
            </MenuItem>
            {project?.buildScript && (
              <MenuItem disabled={working} onClick={() => attempt(computer.call('sessions.build', { id }))}>
                Run build script
              </MenuItem>
            )}
            <MenuItem onClick={() => attempt(copyPath())}>Copy folder path</MenuItem>
            <MenuSeparator />
            <MenuItem note={archiveNote(session, project)} onClick={() => attempt(archiveSession(computer, session))}>
              {working ? 'Stop and archive' : 'Archive'}
            </MenuItem>
          </>
        )}
        {archived && <MenuItem onClick={() => attempt(restoreSession(computer, id))}>Restore</MenuItem>}
        <MenuItem danger onClick={() => setDialog('delete')}>
          Delete…
        </MenuItem>
      </Menu>
      {OpenDialog && <OpenDialog session={session} onClose={() => setDialog(null)} />}
    </>
  );
}

export function SessionHeader(props: HeaderProps): ReactNode {
  const computer = useComputer();
  const session = useSession();
  const project = useProject(session.projectId);
  const changes = usePane('changes');
  const place = describePlace(session);
  return (
    <ViewHeader>
      <div className="row flex-1 items-baseline">
        <h1 title={session.name} className="truncate font-semibold">
          {session.name}
        </h1>
        <span title={place} className="min-w-16 flex-1 truncate text-dim text-small">
          {place}
        </span>
      </div>
      {project?.openIdeCommand && !session.archived && (
        <Button onClick={() => attempt(computer.call('sessions.openInEditor', { id: session.id }))}>
          Open in editor
        </Button>
      )}
      <Button
        aria-expanded={changes.open}
        title={`Changes (${shortcutLabel('toggle-changes')})`}
        className="aria-expanded:bg-raise"
        onClick={() => changes.setOpen(!changes.open)}
      >
        Changes
      </Button>
      <SessionMenu {...props} />
    </ViewHeader>
  );
}
