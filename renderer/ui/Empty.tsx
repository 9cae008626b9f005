import type { ReactNode } from 'react';

/** Says what goes in an empty view, and how to begin. */
export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="m-auto flex max-w-sm flex-col items-center gap-1.5 p-6 text-center text-dim">
      <p className="font-medium text-text">{title}</p>
      {children}
    </div>
  );
}
