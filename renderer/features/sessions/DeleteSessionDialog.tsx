import type { ReactNode } from 'react';
import type { Session } from '../../../shared/api/sessions.ts';
import { useComputer } from '../../app/client/computer.ts';
import { useCall } from '../../app/client/useCall.ts';
import { leaveSession } from '../../app/navigation.ts';
import { FinalDialog, LossList } from '../../ui/FinalDialog.tsx';
import { count } from '../../ui/format.ts';

export function DeleteSessionDialog({ session, onClose }: { session: Session; onClose(): void }): ReactNode {
  const computer = useComputer();
  const { id } = session;
  const loss = useCall('sessions.loss', { id });
  const { data } = loss;

  async function remove(): Promise<void> {
    await computer.call('sessions.delete', { id });
    onClose();
    leaveSession(computer, id);
  }

  return (
    <FinalDialog title={`Delete “${session.name}”?`} verb="Delete session" loss={loss} act={remove} onClose={onClose}>
      <p>
        {session.inMainCheckout
          ? 'Its transcript and turn history go for good. Your checkout stays as it is.'
          : 'Its transcript, its worktree and any branch Crystal made for it go for good.'}
      </p>
      {data && (
        <>
          <LossList
            title={`${count(data.commitCount, 'commit')} on no other branch`}
            names={data.commits}
            total={data.commitCount}
          />
          <LossList title={count(data.fileCount, 'uncommitted file')} names={data.files} total={data.fileCount} />
          <LossList title="Ignored by git" names={data.ignored} />
          {data.commitCount + data.fileCount + data.ignored.length === 0 && (
            <p className="text-dim">No work will be lost.</p>
          )}
        </>
      )}
    </FinalDialog>
  );
}
