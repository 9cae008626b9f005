import { clsx } from 'clsx';
import { ChevronDown, Ellipsis, Maximize2, Minimize2, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { TerminalTab } from '../../../shared/api/terminals.ts';
import { fenced } from '../../../shared/fenced.ts';
import { toFailure } from '../../../shared/refusal.ts';
import { AGENT_TAB } from '../../../shared/terminal/agent-tab.ts';
import { useComputer } from '../../app/client/computer.ts';
import { type Action, useActions } from '../../app/commands.ts';
import { showDialog } from '../../app/navigation.ts';
import { onMac, shortcutLabel } from '../../app/shortcuts.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Menu, MenuItem } from '../../ui/Menu.tsx';
import { FailureNotice } from '../../ui/Notice.tsx';
import { attempt } from '../../ui/toasts.tsx';
import { addToDraft } from '../sessions/composer/draft-actions.ts';
import { useOpenSession } from '../sessions/open-session.ts';
import type { Emulator } from './emulator.ts';
import type { DrawerExtension } from './extension.ts';
import { keyLabel } from './keys.ts';
import { SearchBar } from './SearchBar.tsx';
import { NameField, neighbour, TabStrip } from './TabStrip.tsx';
import { TerminalView } from './TerminalView.tsx';
import { changeDrawer, focusTerminal, showTerminal, useDrawer } from './tabs.ts';
import type { SessionTerminals } from './useTerminals.ts';

function useHasSelection(emulator: Emulator | null): boolean {
  const [has, setHas] = useState(false);
  useEffect(() => {
    setHas(false);
    const listener = emulator?.xterm.onSelectionChange(() => setHas(emulator.xterm.hasSelection()));
    return () => listener?.dispose();
  }, [emulator]);
  return has;
}

function ShellLabel({ tab: { title, exit } }: { tab: TerminalTab }): ReactNode {
  return (
    <>
      <span className="truncate">{title}</span>
      {exit && !exit.stopped && exit.code !== 0 && (
        <span className="text-bad">{exit.signal ?? `exit ${exit.code}`}</span>
      )}
    </>
  );
}

interface DrawerProps {
  terminals: SessionTerminals;
  extension: DrawerExtension;
}

export function TerminalDrawer({ terminals, extension }: DrawerProps): ReactNode {
  const computer = useComputer();
  const { id: sessionId, noteEdits } = useOpenSession();
  const { opening, failure, focus } = useDrawer(sessionId);
  const { selected, maximised, agentLabel, openAgent } = terminals;
  const tabs = terminals.tabs ?? [];
  const [view, setView] = useState<{ id: string; emulator: Emulator } | null>(null);
  const emulator = view?.id === selected?.id ? (view?.emulator ?? null) : null;
  const [tool, setTool] = useState<'find' | 'rename' | null>(null);
  const findField = useRef<HTMLInputElement>(null);
  const hasSelection = useHasSelection(emulator);

  useEffect(() => {
    if (!emulator || focus !== selected?.id) return;
    emulator.xterm.focus();
    changeDrawer(computer, sessionId, { focus: null });
  }, [computer, sessionId, emulator, focus, selected?.id]);

  const enter = (tab: TerminalTab | undefined): void => tab && focusTerminal(computer, sessionId, tab.id);
  const maximise = (wanted: boolean): void => changeDrawer(computer, sessionId, { maximised: wanted });
  const rename = selected?.key === null ? (): void => setTool('rename') : null;
  function closeTool(): void {
    setTool(null);
    enter(selected);
  }
  function find(): void {
    flushSync(() => setTool('find'));
    findField.current?.select();
  }
  function send(): void {
    const text = emulator?.xterm.getSelection().trimEnd();
    if (!text) return;
    emulator?.xterm.clearSelection();
    maximise(false);
    addToDraft(computer, sessionId, `From the terminal:\n\n${fenced(text)}\n`);
  }
  const onKey = {
    find,
    send,
    'previous-tab': () => enter(neighbour(tabs, selected, -1)),
    'next-tab': () => enter(neighbour(tabs, selected, 1)),
  };

  const ofTab: (Action | null | undefined)[] = [
    selected && { title: 'Find in the terminal', run: find, shortcut: keyLabel('find', onMac) },
    selected && {
      title: 'Clear the terminal',
      run: () => attempt(computer.call('terminals.clear', { id: selected.id })),
    },
    rename && { title: 'Rename the terminal…', run: rename },
  ];
  const sizing = {
    title: maximised ? 'Show the conversation' : 'Maximise the terminal',
    run: () => maximise(!maximised),
  };
  useActions('Terminal', [
    ...ofTab,
    sizing,
    hasSelection && { title: `Send the selection to ${agentLabel}`, run: send, shortcut: keyLabel('send', onMac) },
    tabs.length > 1 && { title: 'Next terminal', run: onKey['next-tab'], shortcut: keyLabel('next-tab', onMac) },
    selected && { title: 'Close the terminal', run: () => terminals.close(selected) },
  ]);

  const settings = (
    <Button look="small" onClick={() => showDialog(computer, { kind: 'settings' })}>
      Settings
    </Button>
  );
  return (
    <section
      aria-label="Terminal"
      data-terminals
      className={clsx('flex h-full flex-col bg-side', maximised && 'absolute inset-0 z-5')}
    >
      <div className="flex flex-none flex-wrap items-center gap-0.5 px-2 py-1">
        <div className="row max-w-full flex-auto gap-0.5!">
          <TabStrip
            tabs={tabs}
            selected={selected}
            labelOf={(tab) => extension.decorate(tab)?.label ?? <ShellLabel tab={tab} />}
            onSelect={(tab, how) => (how === 'click' ? enter(tab) : showTerminal(computer, sessionId, tab.id))}
            onClose={terminals.close}
            onRename={() => rename?.()}
          />
          <IconButton
            icon={Plus}
            label="New terminal"
            shortcut={shortcutLabel('new-terminal')}
            onClick={terminals.openShell}
          />
          {tool === 'rename' && selected && (
            <NameField
              name={selected.title}
              onDone={(name) => {
                if (name !== undefined) attempt(computer.call('terminals.rename', { id: selected.id, name }));
                closeTool();
              }}
            />
          )}
        </div>
        <div className="row ml-auto gap-0.5!">
          {selected && extension.decorate(selected)?.toolbar}
          {selected?.key === AGENT_TAB ? (
            <Button
              look="small"
              title="Prompts sent meanwhile wait until then"
              onClick={() => terminals.close(selected)}
            >
              Hand back to Crystal
            </Button>
          ) : (
            selected && (
              <IconButton icon={Trash2} label="Close the terminal" onClick={() => terminals.close(selected)} />
            )
          )}
          <Menu align="end" trigger={<IconButton icon={Ellipsis} label="Terminal menu" />}>
            {ofTab.map(
              (action) =>
                action && (
                  <MenuItem key={action.title} onClick={() => setTimeout(action.run)}>
                    {action.title}
                  </MenuItem>
                ),
            )}
            <MenuItem
              disabled={!openAgent}
              note="Its own interface, on this conversation."
              onClick={() => openAgent?.()}
            >
              Open {agentLabel} in a terminal
            </MenuItem>
          </Menu>
          <IconButton icon={maximised ? Minimize2 : Maximize2} label={sizing.title} onClick={sizing.run} />
          <IconButton
            icon={ChevronDown}
            label="Hide the terminal"
            shortcut={shortcutLabel('toggle-terminal')}
            onClick={terminals.toggle}
          />
        </div>
      </div>
      {failure && (
        <div className="px-3 pb-2">
          <FailureNotice failure={failure} actions={/^(shell|tmux)_/.test(failure.code) && settings} />
        </div>
      )}
      <div role="tabpanel" aria-label={selected?.title ?? 'No terminal'} className="relative min-h-0 flex-1 pb-1 pl-4">
        {selected ? (
          <TerminalView
            key={selected.id}
            id={selected.id}
            emulator={emulator}
            onEmulator={(made) => setView(made && { id: selected.id, emulator: made })}
            onKey={(action) => onKey[action]()}
            onLink={(url) => extension.openLink(url) || window.open(url, '_blank', 'noopener,noreferrer')}
            onCommandDone={noteEdits}
            onFailure={(error) => changeDrawer(computer, sessionId, { failure: toFailure(error) })}
          />
        ) : (
          terminals.tabs &&
          !failure && (
            <p className="py-1 text-dim">
              {opening ? 'Starting…' : `No terminal is open. Press + or ${shortcutLabel('new-terminal')} to start one.`}
            </p>
          )
        )}
        {tool === 'find' && emulator && <SearchBar ref={findField} emulator={emulator} onClose={closeTool} />}
        {hasSelection && tool !== 'find' && (
          <Button
            look="small"
            title={keyLabel('send', onMac)}
            className="absolute right-4 bottom-2 bg-float"
            onClick={send}
          >
            Send to {agentLabel}
          </Button>
        )}
      </div>
    </section>
  );
}
