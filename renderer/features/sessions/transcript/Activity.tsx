import type { ReactNode } from 'react';
import { useComputer, useConnected } from '../../../core/computer/computer.ts';
import { useSession, useSessionState } from '../../../core/session/open-session.ts';
import { Elapsed } from '../../../ui/Elapsed.tsx';
import { ErrorBoundary } from '../../../ui/ErrorBoundary.tsx';
import { Markdown } from '../../../ui/Markdown.tsx';
import { Notice } from '../../../ui/Notice.tsx';
import { Waiting } from '../../../ui/Spinner.tsx';
import { orToast } from '../../../ui/toasts.tsx';
import { DependencyNotice } from '../dependencies/DependencyNotice.tsx';
import { RemedyButtons } from '../RemedyButtons.tsx';
import { RequestCard } from '../requests/RequestCard.tsx';
import { StuckNotice } from '../StuckNotice.tsx';
import { BacklogNotice } from '../tasks/BacklogNotice.tsx';
import { ProposalCard } from '../tasks/ProposalCard.tsx';
import { SessionUsage } from '../usage.tsx';
import { WaitNotice } from './WaitNotice.tsx';

function LiveText(): ReactNode {
  const live = useSessionState((state) => (state.liveStored ? null : state.live));
  if (!live) return null;
  if (live.kind === 'thinking') return <p className="verbatim py-1 text-dim text-tool">{live.text.slice(-600)}</p>;
  return (
    <div className="py-1.5">
      <Markdown streaming text={live.text} />
    </div>
  );
}

function Progress(): ReactNode {
  const computer = useComputer();
  const session = useSession();
  const { id, status, runStartedAt } = session;
  const progress = useSessionState((state) => state.progress);
  const thinking = useSessionState(({ live }) => live?.kind === 'thinking');
  if (!useConnected()) return null;
  const stop = (): void => orToast(computer.call('sessions.stop', { id }));
  if (progress !== null) return <Waiting onCancel={stop}>{progress}</Waiting>;
  if (session.stuck) return <StuckNotice id={id} stuck={session.stuck} inPalette />;
  if (session.inBacklog && !session.archived) return <BacklogNotice session={session} />;
  if (session.waitsFor) return <WaitNotice session={session} />;
  if (session.hold && status !== 'running') return <DependencyNotice session={session} />;
  if (status !== 'running' && status !== 'pending') return null;
  const clock = runStartedAt && (
    <span aria-hidden className="row flex-1 justify-between">
      <Elapsed since={runStartedAt} />
      {session.origin !== 'outside' && <SessionUsage id={id} />}
    </span>
  );
  return <Waiting action={clock}>{status === 'pending' ? 'Starting' : thinking ? 'Thinking' : 'Working'}</Waiting>;
}

/** The live end of the transcript: streaming text, requests and progress. `shownError` is already in a row above. */
export function Activity({ shownError }: { shownError: string | undefined }): ReactNode {
  const session = useSession();
  const { error, remedy, status } = session;
  const requests = useSessionState((state) => state.requests);
  return (
    <>
      <ErrorBoundary what="This message">
        <LiveText />
      </ErrorBoundary>
      <ErrorBoundary what="These tasks">
        <ProposalCard session={session} />
      </ErrorBoundary>
      {requests.map((request, index) => (
        <ErrorBoundary key={request.id} what="This request">
          <RequestCard request={request} oldest={index === 0} />
        </ErrorBoundary>
      ))}
      {requests.length === 0 && <Progress />}
      {status === 'failed' && error && error !== shownError && (
        <Notice tone="error" actions={<RemedyButtons remedy={remedy} latest />}>
          {error}
        </Notice>
      )}
    </>
  );
}
