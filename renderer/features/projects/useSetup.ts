import { useEffect, useRef } from 'react';
import type { ProjectSetup } from '../../../shared/api/setup.ts';
import { useProject } from '../../app/client/computer.ts';
import { useCall } from '../../app/client/useCall.ts';

/** What a project runs. It is read again when its settings change, and on return from wherever crystal.json is edited. */
export function useSetup(id: number): { setup: ProjectSetup | undefined; reload(): void } {
  const project = useProject(id);
  const { data: setup, reload } = useCall('projects.setup', { id });
  const seen = useRef(project);
  useEffect(() => {
    if (seen.current !== project) reload();
    seen.current = project;
    window.addEventListener('focus', reload);
    return () => window.removeEventListener('focus', reload);
  }, [project, reload]);
  return { setup, reload };
}
