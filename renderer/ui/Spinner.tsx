import type { ReactNode } from 'react';

export function Spinner(): ReactNode {
  return (
    <svg aria-hidden="true" viewBox="0 0 24 24" className="lucide fill-none stroke-accent motion-safe:animate-spin">
      <circle cx="12" cy="12" r="8" opacity=".3" />
      <path d="M12 4a8 8 0 0 1 8 8" strokeLinecap="round" />
    </svg>
  );
}

/** Says what is being waited for. `action` is usually the way to cancel it. */
export function Waiting({ children, action }: { children: ReactNode; action?: ReactNode }): ReactNode {
  return (
    <div role="status" className="row min-h-6.5 text-dim text-tool">
      <Spinner />
      <span className="truncate">{children}</span>
      {action}
    </div>
  );
}
