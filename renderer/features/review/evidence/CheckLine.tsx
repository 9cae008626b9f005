import { type ReactNode, useState } from 'react';
import type { Check, Evidence } from '../../../../shared/api/evidence.ts';
import { asWorktree } from '../../../../shared/domain/conversations.ts';
import { describeCheck } from '../../../../shared/domain/evidence.ts';
import { useComputer } from '../../../core/computer/computer.ts';
import { useCall, useRememberedCall } from '../../../core/computer/useCall.ts';
import { checkIcons } from '../../../core/session/evidence.tsx';
import { useSession } from '../../../core/session/open-session.ts';
import { isReadOnly, isWorking } from '../../../core/session/status.tsx';
import { useActions } from '../../../core/window/commands.ts';
import { showDialog } from '../../../core/window/navigation.ts';
import { Button } from '../../../ui/Button.tsx';
import { Output } from '../../../ui/code/Output.tsx';
import { Message } from '../../../ui/Notice.tsx';
import { Spinner } from '../../../ui/Spinner.tsx';
import { orToast } from '../../../ui/toasts.tsx';
import { fixUntilGreen } from './actions.ts';
import { Line } from './Line.tsx';

const NAMED_TESTS = 3;

function Printed({ sessionId }: { sessionId: string }): ReactNode {
  const { data } = useCall('evidence.output', { sessionId });
  return data !== undefined && <Output tail text={data || 'Nothing was printed.'} className="mt-1" />;
}

function Failure({ sessionId, check }: { sessionId: string; check: Check }): ReactNode {
  const [open, setOpen] = useState(false);
  const { failedTests, baseFailedTests, reason } = check;
  const hidden = open ? 0 : failedTests.length - NAMED_TESTS;
  return (
    <div className="pl-5.5 text-dim text-small">
      <ul aria-label="Failing tests" className="empty:hidden">
        {failedTests.slice(0, open ? undefined : NAMED_TESTS).map((name) => (
          <li key={name} title={name} className="truncate">
            <span className="text-text">{name}</span> {baseFailedTests.includes(name) && 'on the base too'}
          </li>
        ))}
      </ul>
      <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary className="truncate">
          {hidden > 0 ? `${hidden} more, and the output` : failedTests.length > 0 ? 'Output' : `It ${reason}`}
        </summary>
        {open && <Printed sessionId={sessionId} />}
      </details>
    </div>
  );
}

const SUGGESTION_FRESH_MS = 10_000;

/** Offers a check that the repository's own files suggest. */
function NoCheck({ projectId: id }: { projectId: number }): ReactNode {
  const computer = useComputer();
  const suggestion = useRememberedCall('projects.suggestCheck', computer.isDevice ? null : { id }, {
    freshMs: () => SUGGESTION_FRESH_MS,
  });
  const choose = (): void => showDialog(computer, { kind: 'project-settings', id });
  if (!suggestion) {
    const set = !computer.isDevice && (
      <Button look="quiet" onClick={choose}>
        Set one…
      </Button>
    );
    return (
      <Line icon={checkIcons.none} actions={set}>
        <span className="text-dim">No check is set</span>
      </Line>
    );
  }
  const { checkCommand, buildScript } = suggestion;
  const changes = { checkCommand, buildScript: buildScript ?? undefined };
  const actions = (
    <>
      <Button look="small" onClick={() => orToast(computer.call('projects.update', { id, changes }))}>
        Use this check
      </Button>
      <Button look="quiet" onClick={choose}>
        Other…
      </Button>
    </>
  );
  const text = `No check is set. Crystal could run \`${checkCommand}\`${buildScript ? `, after \`${buildScript}\`` : ''}.`;
  return (
    <Line icon={checkIcons.none} actions={actions}>
      <span className="text-dim">
        <Message text={text.replaceAll('\n', ' && ')} />
      </span>
    </Line>
  );
}

export function CheckLine({ evidence: { sessionId, check, tree } }: { evidence: Evidence }): ReactNode {
  const computer = useComputer();
  const session = useSession();
  const { state, command, problem } = check;
  const mayRun = command !== null && state !== 'running' && !isWorking(asWorktree(session)) && !isReadOnly(session);
  const again = state === 'passed' || state === 'failed';
  const run = mayRun && {
    title: again ? 'Run the check again' : 'Run the check',
    run: () => orToast(computer.call('evidence.check', { sessionId, again })),
  };
  const cancel = state === 'running' && {
    title: 'Cancel the check',
    run: () => orToast(computer.call('evidence.cancel', { sessionId })),
  };
  const fix = mayRun &&
    state === 'failed' &&
    session.status === 'completed' && {
      title: 'Have the agent fix it until it passes',
      run: () => orToast(fixUntilGreen(computer, sessionId)),
    };
  useActions('Changes', [run, cancel, fix]);
  if (command === null && problem === null) return <NoCheck projectId={session.projectId} />;

  const actions = (
    <>
      {fix && (
        <Button look="small" title={fix.title} onClick={fix.run}>
          Fix until it passes
        </Button>
      )}
      {run && (
        <Button look="quiet" title={run.title} onClick={run.run}>
          {again ? 'Run again' : 'Run'}
        </Button>
      )}
      {cancel && (
        <Button look="quiet" title={cancel.title} onClick={cancel.run}>
          Cancel
        </Button>
      )}
    </>
  );
  return (
    <div>
      <Line icon={state === 'running' ? <Spinner /> : checkIcons[state]} actions={actions}>
        <span title={command ?? undefined}>{describeCheck(check)}</span>
        {problem && (
          <span className="text-dim">
            : <Message text={problem} />
          </span>
        )}
      </Line>
      {state === 'failed' && <Failure key={tree} sessionId={sessionId} check={check} />}
    </div>
  );
}
