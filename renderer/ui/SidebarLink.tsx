import { clsx } from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Keys } from './Button.tsx';

interface SidebarLinkProps {
  icon: LucideIcon;
  label: string;
  shortcut?: string;
  current?: boolean;
  onClick(): void;
  /** Shown in place of the shortcut. */
  children?: ReactNode;
}

export function SidebarLink({ icon: Icon, label, shortcut, current, onClick, children }: SidebarLinkProps): ReactNode {
  return (
    <button
      type="button"
      title={shortcut}
      aria-current={current ? 'page' : undefined}
      className={clsx(
        '@container row mx-2 h-7 flex-none rounded-md px-2 text-left',
        current ? 'bg-hover' : 'hover:bg-hover/60',
      )}
      onClick={onClick}
    >
      <Icon />
      <span className="flex-1 truncate">{label}</span>{' '}
      {children || (shortcut && <Keys className="text-dim @max-[12.5rem]:hidden">{shortcut}</Keys>)}
    </button>
  );
}
