import { AppWindow, SquareCode } from 'lucide-react';
import type { ReactNode } from 'react';
import { toFailure } from '../../../shared/refusal.ts';
import { useComputer } from '../../app/client/computer.ts';
import { useCommand } from '../../app/commands.ts';
import { showDialog } from '../../app/navigation.ts';
import { shortcutLabel } from '../../app/shortcuts.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { toastFailure } from '../../ui/toasts.tsx';
import { usePreview } from '../preview/usePreview.ts';
import { useSession } from '../sessions/open-session.ts';
import { RunButton } from './RunButton.tsx';

function EditorButton(): ReactNode {
  const computer = useComputer();
  const { id, projectId } = useSession();
  const settings = {
    label: 'Project settings',
    run: () => showDialog(computer, { kind: 'project-settings', id: projectId }),
  };
  function open(): void {
    computer
      .call('sessions.openInEditor', { id })
      .catch((error) => toastFailure(error, toFailure(error).remedy === 'project-settings' ? settings : undefined));
  }
  useCommand('open-in-editor', open);
  return (
    <Button
      aria-label="Open in editor"
      title={`Open in editor (${shortcutLabel('open-in-editor')})`}
      className="@max-3xl:px-1.5"
      onClick={open}
    >
      <SquareCode className="@3xl:hidden" />
      <span className="@max-3xl:hidden">Open in editor</span>
    </Button>
  );
}

function PreviewButton(): ReactNode {
  const preview = usePreview();
  const toggle = (): void => (preview.open ? preview.hide() : preview.show());
  useCommand('toggle-preview', toggle);
  return (
    <IconButton
      icon={AppWindow}
      label="Preview pane"
      aria-expanded={preview.open}
      shortcut={shortcutLabel('toggle-preview')}
      className="aria-expanded:bg-raise aria-expanded:text-text"
      onClick={toggle}
    />
  );
}

/** The ways to try a session's work, for its header. */
export function TryButtons(): ReactNode {
  if (useSession().archived) return null;
  return (
    <>
      <RunButton />
      <EditorButton />
      <PreviewButton />
    </>
  );
}
