import type { ReactNode } from 'react';
import { Button } from './Button.tsx';
import { type Clock, clock, eachSecond } from './clock.ts';

const STEPS = 8;

/** Rotates the arc from a timer. CSS animations need a compositor layer each, and fifty of them slow every frame. */
const turning =
  (eachStep: Clock) =>
  (arc: SVGCircleElement): (() => void) | undefined => {
    if (matchMedia('(prefers-reduced-motion: reduce)').matches) return;
    return eachStep((tick) => arc.setAttribute('stroke-dashoffset', String(-(tick % STEPS))));
  };

const [turn, turnSlowly] = [turning(clock(1000 / STEPS)), turning(eachSecond)];

/** A `slow` one steps with the seconds, for work that lasts minutes and is listed many times over. */
export function Spinner({ slow = false }: { slow?: boolean }): ReactNode {
  return (
    <svg aria-hidden="true" viewBox="0 0 24 24" className="lucide fill-none stroke-accent">
      <circle cx="12" cy="12" r="8" opacity=".3" />
      <circle
        ref={slow ? turnSlowly : turn}
        cx="12"
        cy="12"
        r="8"
        pathLength={STEPS}
        strokeDasharray="2 6"
        strokeLinecap="round"
      />
    </svg>
  );
}

interface WaitingProps {
  children: ReactNode;
  /** Shown after the text. */
  action?: ReactNode;
  /** Adds a Cancel button. */
  onCancel?(): void;
}

/** A spinner, and what is being waited for. */
export function Waiting({ children, action, onCancel }: WaitingProps): ReactNode {
  return (
    <div role="status" className="row min-h-6.5 text-dim text-tool">
      <Spinner />
      <span className="truncate">{children}</span>
      {action}
      {onCancel && (
        <Button look="small" onClick={onCancel}>
          Cancel
        </Button>
      )}
    </div>
  );
}

interface Job {
  busy: boolean;
  progress: string | null;
  cancel(): void;
}

/** A job's progress and Cancel button, while it runs. `children` is the text until the job reports progress. */
export function JobProgress({ job, children }: { job: Job; children: string }): ReactNode {
  return job.busy && <Waiting onCancel={job.cancel}>{job.progress ?? children}</Waiting>;
}
