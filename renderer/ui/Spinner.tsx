import type { AnimationEvent, ReactNode } from 'react';

/** All spinners step together, so that fifty of them take twelve frames a second rather than every one. */
function fallInStep({ currentTarget }: AnimationEvent): void {
  for (const animation of currentTarget.getAnimations()) animation.startTime = 0;
}

export function Spinner(): ReactNode {
  return (
    // Contained, or the browser would take it to overlap all that is drawn after it, and give that layers of its own.
    <span aria-hidden className="block size-3.5 flex-none contain-strict">
      <span className="block motion-safe:animate-spin" onAnimationStart={fallInStep}>
        <svg aria-hidden="true" viewBox="0 0 24 24" className="lucide fill-none stroke-accent">
          <circle cx="12" cy="12" r="8" opacity=".3" />
          <path d="M12 4a8 8 0 0 1 8 8" strokeLinecap="round" />
        </svg>
      </span>
    </span>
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
