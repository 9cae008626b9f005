import type { ReactNode } from 'react';
import type { Scope } from '../../../shared/api/changes.ts';
import { type Choice, Picker } from '../../ui/Menu.tsx';
import { useSessionState } from '../sessions/open-session.ts';
import { chooseScope } from './actions.ts';
import { useReview, useReviewState } from './state.ts';
import { scopeNames } from './useReviewCommands.ts';

type Value = keyof typeof scopeNames | 'commit' | number;

const named = Object.entries(scopeNames).map(([value, label]) => ({ value: value as Value, label }));

/** Once a turn is chosen, a second picker makes it a range. */
export function ScopePicker(): ReactNode {
  const review = useReview();
  const scope = useReviewState((state) => state.scope);
  const turns = useSessionState((state) => state.turns);
  const span = scope.kind === 'turns' ? scope : null;
  const turnChoices: Choice<number>[] = [...turns.values()]
    .filter(
      ({ number, fileCount, outcome }) =>
        fileCount > 0 || outcome === null || number === span?.first || number === span?.last,
    )
    .sort((a, b) => b.number - a.number)
    .map(({ number, title }) => ({ value: number, label: `Turn ${number}`, description: title }));
  const commit: Choice<Value>[] =
    scope.kind === 'commit' ? [{ value: 'commit', label: `Commit ${scope.commit.slice(0, 7)}` }] : [];
  const onwards = turnChoices.filter(({ value }) => span && value >= span.first);

  function toScope(value: Value): Scope {
    if (typeof value === 'number') return { kind: 'turns', first: value, last: value };
    return value === 'commit' ? scope : { kind: value };
  }
  return (
    <>
      <Picker<Value>
        label="Changes shown"
        text={span ? `Turn ${span.first}` : undefined}
        value={scope.kind === 'turns' ? scope.first : scope.kind}
        choices={[...named, ...commit, ...turnChoices]}
        onChange={(value) => chooseScope(review, toScope(value))}
      />
      {span && onwards.length > 1 && (
        <Picker
          label="Up to"
          text={span.last === span.first ? 'only' : `to ${span.last}`}
          value={span.last}
          choices={onwards}
          onChange={(last) => chooseScope(review, { ...span, last })}
        />
      )}
    </>
  );
}
