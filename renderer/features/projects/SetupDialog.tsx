import type { ReactNode } from 'react';
import { useComputer } from '../../app/client/computer.ts';
import { useCall } from '../../app/client/useCall.ts';
import { Button } from '../../ui/Button.tsx';
import { Dialog } from '../../ui/Dialog.tsx';
import { FailureNotice, Notice } from '../../ui/Notice.tsx';
import { useAction } from '../../ui/useAction.ts';
import { SetupItems, setupTitle } from './SetupItems.tsx';

interface SetupDialogProps {
  projectId: number;
  onClose(): void;
  onAnswer?(approved: boolean): void;
}

/** It does not follow the file, so that what is approved cannot change under the pointer. */
export function SetupDialog({ projectId: id, onClose, onAnswer }: SetupDialogProps): ReactNode {
  const computer = useComputer();
  const setup = useCall('projects.setup', { id });
  const { run, busy, failure } = useAction();
  const file = setup.data?.file;

  const answer = (digest: string, approve: boolean): void =>
    run(async () => {
      await computer.call('projects.answerSetup', { id, digest, approve }).catch((error) => {
        setup.reload();
        throw error;
      });
      onClose();
      onAnswer?.(approve);
    });

  const actions = file && (
    <>
      {file.state !== 'declined' && (
        <Button disabled={busy} onClick={() => answer(file.digest, false)}>
          {file.state === 'approved' ? 'Stop using it' : 'Go on without it'}
        </Button>
      )}
      {file.fault && <Button onClick={setup.reload}>Read it again</Button>}
      {!file.fault && file.state !== 'approved' && (
        <Button look="primary" disabled={busy || setup.loading} onClick={() => answer(file.digest, true)}>
          Approve
        </Button>
      )}
      {file.state === 'approved' && <Button onClick={onClose}>Done</Button>}
    </>
  );
  const title = file?.state === 'waiting' && !file.fault ? setupTitle(file) : 'crystal.json';
  return (
    <Dialog title={title} onClose={onClose} actions={actions} wide>
      <FailureNotice failure={failure ?? setup.failure} />
      {file === null && <p>The project’s folder no longer has a crystal.json.</p>}
      {file?.fault && <Notice tone="error">{file.fault}</Notice>}
      {file && !file.fault && (
        <>
          <p className="-mt-2 text-dim text-small wrap-anywhere">{file.path}</p>
          <SetupItems file={file} />
        </>
      )}
    </Dialog>
  );
}
