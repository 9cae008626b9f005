import type { ReactNode } from 'react';
import type { Failure } from '../../../shared/api/common.ts';
import { quoted } from '../../../shared/quoted.ts';
import { useComputer } from '../../app/client/computer.ts';
import { Button } from '../../ui/Button.tsx';
import { Output } from '../../ui/code/Output.tsx';
import { FailureNotice, Notice } from '../../ui/Notice.tsx';
import { useAgentLabel } from '../agents/store.ts';
import { addToDraft } from '../sessions/composer/draft-actions.ts';
import { useSession } from '../sessions/open-session.ts';

interface PushFailureProps {
  failure: Failure | null;
  onLease(): void;
  /** The user has put it away, or has taken it to the agent. */
  onDone(): void;
}

function requestFor({ code, message, detail }: Failure): string | null {
  if (code === 'push_behind') return `Merge the remote's new commits into this branch. Crystal said: ${message}`;
  return code === 'push_refused' ? `Fix what the pre-push hook refused. Its output:\n\n${quoted(detail ?? '')}` : null;
}

/** Why nothing was pushed, with the way on. */
export function PushFailure({ failure, onLease, onDone }: PushFailureProps): ReactNode {
  const computer = useComputer();
  const { id, agent } = useSession();
  const label = useAgentLabel(agent);
  if (!failure) return null;

  const dismiss = (
    <Button look="quiet" onClick={onDone}>
      Not now
    </Button>
  );
  if (failure.code === 'push_rewritten') {
    return (
      <Notice role="alert" tone="warning">
        {failure.message}
        <Output text={failure.detail ?? ''} className="my-1.5 max-h-32!" />
        <Button look="small" onClick={onLease}>
          Replace them
        </Button>{' '}
        {dismiss}
      </Notice>
    );
  }
  const request = requestFor(failure);
  const ask = request && (
    <Button
      look="small"
      onClick={() => {
        onDone();
        addToDraft(computer, id, request);
      }}
    >
      Ask {label}
    </Button>
  );
  return (
    <FailureNotice
      failure={failure}
      actions={
        <>
          {ask}
          {dismiss}
        </>
      }
    />
  );
}
