import type { ReactNode } from 'react';
import type { MachineUsage } from '../../../shared/api/machine.ts';
import { bytes } from '../../../shared/util/bytes.ts';
import { count } from '../../../shared/util/count.ts';
import { useRememberedCall } from '../../core/computer/useCall.ts';
import { facts } from '../../ui/format.ts';
import { usePageVisible } from '../../ui/hooks.ts';

const REFRESH_MS = 5000;

/** The core measures only when it is asked, which is while this is mounted in a visible window. */
export const useUsage = (): MachineUsage | undefined =>
  useRememberedCall('machine.usage', {}, { asks: usePageVisible(), freshMs: () => REFRESH_MS, pollMs: REFRESH_MS });

export function SessionUsage({ id }: { id: string }): ReactNode {
  const usage = useUsage()?.sessions?.find(({ sessionId }) => sessionId === id);
  return (
    usage && (
      <span
        title={`${count(usage.processes, 'process', 'processes')}. 100% is one core.`}
        className="flex-none text-small tabular-nums"
      >
        {facts(`${usage.cpuPercent}% CPU`, bytes(usage.memoryBytes))}
      </span>
    )
  );
}
