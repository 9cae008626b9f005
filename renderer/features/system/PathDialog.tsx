import { type ReactNode, useId } from 'react';
import { Button } from '../../ui/Button.tsx';
import { Dialog } from '../../ui/Dialog.tsx';
import { FailureNotice } from '../../ui/Notice.tsx';
import { Waiting } from '../../ui/Spinner.tsx';
import { useAction } from '../../ui/useAction.ts';

interface PathDialogProps {
  title: string;
  /** The button's words. */
  verb: string;
  /** Empty until there is one to act on. */
  path: string;
  act(path: string): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

/** Does one thing with a path, and closes once that has worked. */
export function PathDialog({ title, verb, path, act, onClose, children }: PathDialogProps): ReactNode {
  const form = useId();
  const { run, busy, failure } = useAction();
  const actions = (
    <>
      {busy && <Waiting>Working…</Waiting>}
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" type="submit" form={form} disabled={busy || path.trim() === ''}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog title={title} onClose={onClose} actions={actions}>
      <form
        id={form}
        className="flex flex-col gap-3"
        onSubmit={(event) => {
          event.preventDefault();
          run(() => act(path).then(onClose));
        }}
      >
        {children}
      </form>
      <FailureNotice failure={failure} />
    </Dialog>
  );
}
