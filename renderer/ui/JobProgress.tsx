import type { ReactNode } from 'react';
import { Button } from './Button.tsx';
import { Waiting } from './Spinner.tsx';

interface Job {
  busy: boolean;
  progress: string | null;
  cancel(): void;
}

/** Shows while the job is under way. `children` stands in until it reports progress. */
export function JobProgress({ job, children }: { job: Job; children: string }): ReactNode {
  const cancel = (
    <Button look="small" onClick={job.cancel}>
      Cancel
    </Button>
  );
  return job.busy && <Waiting action={cancel}>{job.progress ?? children}</Waiting>;
}
