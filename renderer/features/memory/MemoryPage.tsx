import { lazy, type ReactNode, Suspense } from 'react';
import { Boundary } from '../../ui/Boundary.tsx';

const MemoryView = lazy(async () => ({ default: (await import('./MemoryView.tsx')).MemoryView }));

export function MemoryPage(): ReactNode {
  return (
    <Boundary what="The memory">
      <Suspense>
        <MemoryView />
      </Suspense>
    </Boundary>
  );
}
