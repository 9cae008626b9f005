import { FileText } from 'lucide-react';
import { type ReactNode, use } from 'react';
import type { ToolCall } from '../../../../shared/api/requests.ts';
import { useComputer } from '../../../core/computer/computer.ts';
import { useRememberedCall } from '../../../core/computer/useCall.ts';
import { useFirstPageShown } from '../../../core/session/open-session.ts';
import { IconButton } from '../../../ui/Button.tsx';
import { MentionContext, type MentionProps, OpenFileContext } from '../../../ui/code/FileName.tsx';
import { type Mention, mayBePath, parseMention } from '../../../ui/code/mentions.ts';
import { useSubject } from '../../sessions/tools.tsx';
import { useReview } from '../state.ts';
import { useOpenFile } from './buffers.ts';

const FOUND_FOR_MS = 30_000;

/** The worktree's file that `path` names. One that is not there is looked for each time, since the agent may write it. */
function useFoundFile(path: string | null): string | null | undefined {
  const { sessionId } = useReview();
  return useRememberedCall('files.find', path ? { sessionId, path } : null, {
    // Asking can wait until the text has been painted.
    asks: useFirstPageShown(),
    freshMs: (found) => (found ? FOUND_FOR_MS : 0),
  });
}

function FileLink({ path, line, column, children }: Mention & { children: ReactNode }): ReactNode {
  const found = useFoundFile(path);
  const openFile = use(OpenFileContext);
  if (!found) return children;
  return (
    // biome-ignore lint/a11y/useValidAnchor: unlike a button, it breaks across lines like the text that it replaces
    <a
      href="#editor"
      title={`Open ${found}`}
      className="text-accent underline decoration-accent/40 underline-offset-2 hover:decoration-accent"
      onClick={(event) => {
        event.preventDefault();
        openFile?.({ path: found, line, column });
      }}
    >
      {children}
    </a>
  );
}

/** Becomes a link to the editor if `text` names a file of the worktree. */
function FileMention({ text, children }: MentionProps): ReactNode {
  const mention = parseMention(text);
  return mayBePath(mention.path) ? <FileLink {...mention}>{children}</FileLink> : children;
}

/** Makes the paths in its children open in the editor. */
export function FileLinks({ children }: { children: ReactNode }): ReactNode {
  const openFile = useOpenFile();
  if (useComputer().isDevice) return children;
  return (
    <MentionContext value={FileMention}>
      <OpenFileContext value={({ path, line, column }) => openFile(path, line, column)}>{children}</OpenFileContext>
    </MentionContext>
  );
}

/** Opens a tool call's file in the editor. It lies over the end of the call's row, which is itself a button. */
export function OpenFileButton({ tool }: { tool: ToolCall }): ReactNode {
  const path = useFoundFile(useSubject(tool));
  const openFile = useOpenFile();
  if (!path) return null;
  return (
    <IconButton
      icon={FileText}
      label={`Open ${path}`}
      className="absolute top-px right-0 bg-bg opacity-0 focus-visible:opacity-100 group-hover/call:opacity-100"
      onClick={() => openFile(path, null)}
    />
  );
}
