import type { ReactNode } from 'react';
import type { Project } from '../../../shared/api/projects.ts';
import { useComputer } from '../../app/client/computer.ts';
import { useCall } from '../../app/client/useCall.ts';
import { showNewSession } from '../../app/navigation.ts';
import { FinalDialog, LossList } from '../../ui/FinalDialog.tsx';
import { count } from '../../ui/format.ts';

interface RemoveProjectProps {
  project: Project;
  onKeep(): void;
  onRemoved(): void;
}

export function RemoveProjectDialog({ project, onKeep, onRemoved }: RemoveProjectProps): ReactNode {
  const computer = useComputer();
  const loss = useCall('projects.removalLoss', { id: project.id });

  async function remove(): Promise<void> {
    await computer.call('projects.remove', { id: project.id });
    onRemoved();
    showNewSession(computer);
  }

  return (
    <FinalDialog title={`Remove ${project.name}?`} verb="Remove project" loss={loss} act={remove} onClose={onKeep}>
      <p className="wrap-anywhere">The repository at {project.path} stays, with all its branches.</p>
      {loss.data && (
        <p>
          {loss.data.sessions === 0
            ? 'Only its settings in Crystal go.'
            : `Its settings and ${count(loss.data.sessions, 'session')} go for good, with transcripts and worktrees.`}
        </p>
      )}
      <LossList title="Uncommitted work will be lost in" names={loss.data?.uncommitted ?? []} />
    </FinalDialog>
  );
}
