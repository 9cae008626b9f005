import type { ReactNode } from 'react';

/** One of Crystal's own messages. They are written for terminals too, so commands stand between backticks. */
export function Message({ text }: { text: string }): ReactNode {
  return [...text.matchAll(/`([^`\n]+)`|[^`]+|`/g)].map(({ 0: part, 1: command, index }) =>
    command ? (
      <code key={index} className="rounded bg-text/8 px-1">
        {command}
      </code>
    ) : (
      part
    ),
  );
}
