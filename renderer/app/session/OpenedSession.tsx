import { type ComponentType, type ReactNode, useEffect, useLayoutEffect } from 'react';
import { useStore } from 'zustand';
import type { Failure } from '../../../shared/api/common.ts';
import { paintBeforeSending } from '../../core/client/paint-first.ts';
import { useWorkspace } from '../../core/computer/computer.ts';
import { ConversationContext, useOpenConversation } from '../../core/session/conversations.ts';
import { OpenSessionContext } from '../../core/session/open-session.ts';
import { useRecentSession } from '../../core/session/recent-sessions.ts';
import { rowIdOf } from '../../core/workspace/workspace.ts';
import { MarkViewed } from '../../features/sessions/marks.ts';
import { ReviewProvider } from './ReviewProvider.tsx';

interface OpenedSessionProps {
  /** The conversation to show. */
  id: string;
  /** Shown until the session has loaded, and if it is `gone`. */
  Unopened: ComponentType<{ gone: Failure | null }>;
  children: ReactNode;
}

/** Makes its children show the conversation of the selected tab. */
export function SelectedConversation({ children }: { children: ReactNode }): ReactNode {
  const open = useOpenConversation();
  const session = useStore(open.store, (state) => state.session);
  if (!session) return null;
  return (
    <OpenSessionContext key={open.id} value={open}>
      <MarkViewed session={session} />
      {children}
    </OpenSessionContext>
  );
}

function InWorktree({ ownerId, ...props }: OpenedSessionProps & { ownerId: string }): ReactNode {
  const { id, Unopened, children } = props;
  const open = useRecentSession(ownerId);
  const added = useRecentSession(id === ownerId ? null : id);
  // By now the transcript has been asked for, and the other effects have not run.
  useLayoutEffect(paintBeforeSending, []);
  useEffect(
    () => added?.store.subscribe((now, before) => now.edits !== before.edits && open.noteEdits()),
    [added, open],
  );
  const session = useStore(open.store, (state) => state.session);
  const gone = useStore(open.store, (state) => state.gone);

  // An archived conversation is in no list, so its owner is known only now.
  if (session?.ownerId && !gone) return <InWorktree ownerId={session.ownerId} {...props} />;
  if (session && !gone) {
    return (
      <OpenSessionContext value={open}>
        <ConversationContext value={added ?? open}>
          <ReviewProvider>{children}</ReviewProvider>
        </ConversationContext>
      </OpenSessionContext>
    );
  }
  return <Unopened gone={gone} />;
}

/** Gives its children the conversation's worktree and its review, which stay as they are from tab to tab. */
export function OpenedSession(props: OpenedSessionProps): ReactNode {
  const ownerId = useWorkspace((workspace) => rowIdOf(workspace, props.id));
  return <InWorktree key={ownerId} ownerId={ownerId} {...props} />;
}
