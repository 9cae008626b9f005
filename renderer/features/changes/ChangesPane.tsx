import { Tabs } from '@base-ui/react/tabs';
import { Maximize2, Minimize2, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePane } from '../../app/navigation.ts';
import { shortcutLabel } from '../../app/shortcuts.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Notice } from '../../ui/Notice.tsx';
import { useOpenPath, useUnsavedPaths } from '../editor/buffers.ts';
import { EditorTab } from '../editor/EditorTab.tsx';
import { PullRequest } from '../github/PullRequest.tsx';
import { LandingNotice } from '../landing/LandingNotice.tsx';
import { MergeButton } from '../landing/MergeButton.tsx';
import { MemoryTab } from '../memory/MemoryTab.tsx';
import { Conflicts } from '../radar/Conflicts.tsx';
import { useSessionState } from '../sessions/open-session.ts';
import { ChangesTab } from './ChangesTab.tsx';
import { CommitsTab } from './commits/CommitsTab.tsx';
import { useReviewState } from './state.ts';
import { useTab } from './tabs.ts';
import { useWidening } from './useWidening.ts';

const tabLook =
  'h-7 flex-none rounded-md px-1.5 text-dim hover:text-text aria-selected:font-semibold aria-selected:text-text';
const panelLook = 'flex min-h-0 flex-1 flex-col outline-none';

export function ChangesPane(): ReactNode {
  const pane = usePane('changes');
  const { widened, possible, set: widen } = useWidening();
  const [chosen, setTab] = useTab();
  const [path] = useOpenPath();
  const unsaved = useUnsavedPaths();
  const watchProblem = useReviewState((state) => state.watchProblem);
  const name = useSessionState(({ session }) => session?.name);
  const waiting = useSessionState(({ requests }) => requests.length > 0);
  const edited = path || unsaved[0];
  const tab = chosen === 'editor' && !edited ? 'changes' : chosen;

  return (
    <Tabs.Root
      value={tab}
      onValueChange={setTab}
      render={<aside aria-label="Changes" data-review />}
      className="@container flex h-full flex-col"
    >
      <div className="row min-h-11.5 flex-none flex-wrap gap-x-1 gap-y-0 border-b py-2 pr-3 pl-2.5">
        <Tabs.List aria-label="Review" activateOnFocus className="flex flex-1 gap-1">
          <Tabs.Tab value="changes" className={tabLook}>
            Changes
          </Tabs.Tab>
          <Tabs.Tab value="commits" className={tabLook}>
            Commits
          </Tabs.Tab>
          <Tabs.Tab value="memory" className={tabLook}>
            Memory
          </Tabs.Tab>
          {edited && (
            <Tabs.Tab value="editor" className={tabLook}>
              Editor
              {unsaved.length > 0 && (
                <span
                  role="img"
                  aria-label=", with unsaved text"
                  className="mb-0.5 ml-1 inline-block size-1.5 rounded-full bg-accent"
                />
              )}
            </Tabs.Tab>
          )}
        </Tabs.List>
        {widened && <span className="min-w-0 flex-1 truncate text-center font-semibold">{name}</span>}
        <div className="row min-w-fit flex-1 justify-end gap-1">
          {widened && waiting && (
            <Button className="text-warn" onClick={() => widen(false)}>
              The agent needs you
            </Button>
          )}
          <MergeButton />
          {possible && (
            <IconButton
              icon={widened ? Minimize2 : Maximize2}
              label={widened ? 'Back to the conversation' : 'Use the whole window'}
              shortcut={shortcutLabel('widen-changes')}
              onClick={() => widen(!widened)}
            />
          )}
          {!widened && <IconButton icon={X} label="Hide changes" onClick={() => pane.setOpen(false)} />}
        </div>
      </div>
      <div
        hidden={tab === 'editor' || tab === 'memory'}
        className="flex max-h-[45%] flex-none flex-col gap-2 overflow-y-auto px-3 pt-3 *:flex-none empty:hidden"
      >
        <LandingNotice />
        <Conflicts />
        <PullRequest />
        {watchProblem && (
          <Notice tone="warning">
            {`Files are not being watched: ${watchProblem}. This still updates after the agent's steps, and when you return to the window.`}
          </Notice>
        )}
      </div>
      <Tabs.Panel value="changes" tabIndex={-1} className={panelLook}>
        <ChangesTab />
      </Tabs.Panel>
      <Tabs.Panel value="commits" tabIndex={-1} className={panelLook}>
        <CommitsTab />
      </Tabs.Panel>
      <Tabs.Panel value="memory" tabIndex={-1} className={panelLook}>
        <MemoryTab />
      </Tabs.Panel>
      <Tabs.Panel keepMounted value="editor" tabIndex={-1} className={panelLook}>
        {edited && <EditorTab key={edited} path={edited} />}
      </Tabs.Panel>
    </Tabs.Root>
  );
}
