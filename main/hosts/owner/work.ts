import { plural } from '../plural.ts';

/** What ending an owner would cut short. */
interface Work {
  runningTurns: number;
  busyTerminals: number;
}

/** "2 turns and 1 terminal", or nothing when there is no work. */
export const describeWork = ({ runningTurns, busyTerminals }: Work): string =>
  [runningTurns > 0 && plural(runningTurns, 'turn'), busyTerminals > 0 && plural(busyTerminals, 'terminal')]
    .filter(Boolean)
    .join(' and ');
