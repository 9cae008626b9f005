import { memo, type ReactNode, useState } from 'react';
import type { Loss, Session } from '../../../shared/api/sessions.ts';
import { useComputer } from '../../app/client/computer.ts';
import { leaveSession } from '../../app/navigation.ts';
import { FinalDialog, LossList } from '../../ui/FinalDialog.tsx';
import { count } from '../../ui/format.ts';
import { FailureNotice } from '../../ui/Notice.tsx';
import { toast } from '../../ui/toasts.tsx';
import { describeSessions, forEachSession } from './bulk.ts';
import { useLosses } from './useLosses.ts';

type Deletable = Pick<Session, 'id' | 'name' | 'inMainCheckout'>;

const NAMES_SHOWN = 10;

const LossOf = memo(
  ({ name, loss }: { name: string | null; loss: Loss }): ReactNode => (
    <div className="flex flex-col gap-2">
      {name !== null && <h3 className="truncate font-semibold">{name}</h3>}
      <LossList
        title={`${count(loss.commitCount, 'commit')} on no other branch`}
        names={loss.commits}
        total={loss.commitCount}
      />
      <LossList title={count(loss.fileCount, 'uncommitted file')} names={loss.files} total={loss.fileCount} />
      <LossList title="Ignored by git" names={loss.ignored} />
    </div>
  ),
);

function whatGoes(sessions: Deletable[]): string {
  const inCheckout = sessions.some(({ inMainCheckout }) => inMainCheckout);
  if (sessions.length === 1) {
    return inCheckout
      ? 'Its transcript and turn history go for good. Your checkout stays as it is.'
      : 'Its transcript, its worktree and any branch Crystal made for it go for good.';
  }
  const names = sessions.slice(0, NAMES_SHOWN).map(({ name }) => `“${name}”`);
  const more = sessions.length > NAMES_SHOWN ? [`${(sessions.length - NAMES_SHOWN).toLocaleString('en')} more`] : [];
  const all = new Intl.ListFormat('en-GB').format([...names, ...more]);
  const checkout = inCheckout ? ' Your own checkout stays as it is.' : '';
  return `${all} go for good, with their transcripts, their worktrees and any branches Crystal made for them.${checkout}`;
}

/** It is about the sessions that it opened with, whatever happens to their list meanwhile. */
export function DeleteSessionsDialog(props: { sessions: Deletable[]; onClose(): void }): ReactNode {
  const computer = useComputer();
  const [sessions] = useState(props.sessions);
  const losses = useLosses(sessions);
  const { looked, found, unknown, shared, loading } = losses;
  const several = sessions.length > 1;
  const safe = looked - found.length - unknown.length;

  const remove = ({ id }: Deletable): Promise<void> =>
    computer.call('sessions.delete', { id }).then(() => leaveSession(computer, id));

  async function removeAll(): Promise<void> {
    if (!several) await Promise.all(sessions.map(remove));
    props.onClose();
    const deleted = several ? await forEachSession(sessions, { doing: 'Deleting', done: 'deleted', act: remove }) : [];
    if (deleted.length > 0) toast(`Deleted ${describeSessions(deleted)}.`);
  }

  return (
    <FinalDialog
      title={`Delete ${describeSessions(sessions)}?`}
      verb={several ? `Delete ${describeSessions(sessions)}` : 'Delete session'}
      loss={losses}
      act={removeAll}
      onClose={props.onClose}
    >
      <p className="wrap-anywhere">{whatGoes(sessions)}</p>
      {unknown.map(({ session, failure }) => (
        <FailureNotice
          key={session.id}
          failure={{ ...failure, message: `What “${session.name}” holds is not known. ${failure.message}` }}
        />
      ))}
      {found.map(({ session, loss }) => (
        <LossOf key={session.id} name={several ? session.name : null} loss={loss} />
      ))}
      {shared && (
        <LossList
          title={`${count(shared.commitCount, 'commit')} that only these sessions share`}
          names={shared.commits}
          total={shared.commitCount}
        />
      )}
      {loading && several && (
        <p className="text-dim">
          Looked at {looked} of {sessions.length}.
        </p>
      )}
      {!loading && !losses.failure && safe === sessions.length && !shared?.commitCount && (
        <p className="text-dim">No work will be lost.</p>
      )}
    </FinalDialog>
  );
}

export const DeleteSessionDialog = ({ session, onClose }: { session: Deletable; onClose(): void }): ReactNode => (
  <DeleteSessionsDialog sessions={[session]} onClose={onClose} />
);
