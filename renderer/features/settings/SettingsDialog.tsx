import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import type { Settings } from '../../../shared/api/settings.ts';
import { useComputer } from '../../app/client/computer.ts';
import { useCall } from '../../app/client/useCall.ts';
import { Button } from '../../ui/Button.tsx';
import { Dialog } from '../../ui/Dialog.tsx';
import { SavedChoice, SavedSwitch, SavedText, Section } from '../../ui/fields.tsx';
import { Notice } from '../../ui/Notice.tsx';
import { attempt } from '../../ui/toasts.tsx';
import { describeAgent } from '../agents/AgentState.tsx';
import { useAgent, useAgents } from '../agents/store.ts';
import { NotificationSettings } from '../notifications/NotificationSettings.tsx';
import { TerminalSettings } from '../terminals/TerminalSettings.tsx';
import { themes } from './themes.ts';

export function SettingsDialog({ onClose }: { onClose(): void }): ReactNode {
  const computer = useComputer();
  const settings = useStore(computer.settings);
  const storage = useCall('system.secretStorage', {}).data;
  const { check, checking } = useAgents();
  const claude = useAgent('claude');
  const hasKey = settings.anthropicApiKey !== '';

  const save = (key: keyof Settings, value: string | boolean): Promise<unknown> =>
    computer.call('settings.set', { key, value });

  const actions = (
    <>
      <span className="mr-auto text-dim text-small">Crystal {computer.info.version}</span>
      <span className="text-dim text-small">Saved as you go</span>
      <Button onClick={onClose}>Done</Button>
    </>
  );
  const checkAgain = (
    <Button look="small" disabled={checking} onClick={check}>
      {checking ? 'Checking…' : 'Check again'}
    </Button>
  );
  return (
    <Dialog title="Settings" onClose={onClose} actions={actions} wide>
      <SavedChoice label="Theme" value={settings.theme} choices={themes} save={(theme) => save('theme', theme)} />
      <SavedText
        kind="lines"
        label="System prompt"
        hint="Added to the agent’s instructions in every project."
        value={settings.globalSystemPrompt}
        save={(text) => save('globalSystemPrompt', text)}
      />
      <Section title="Claude Code">
        <SavedText
          code
          label="Path to Claude"
          placeholder="The claude on your PATH"
          value={settings.claudeExecutablePath}
          save={(path) => save('claudeExecutablePath', path.trim())}
        />
        <Notice role="status" tone={claude?.problem ? 'warning' : 'info'} actions={checkAgain}>
          {claude ? describeAgent(claude) : 'Looking for Claude…'}
        </Notice>
        <SavedText
          kind="secret"
          label="Anthropic API key"
          placeholder={hasKey ? 'A key is set. Type another to replace it.' : 'None: Claude uses its own login'}
          hint={`When set, Claude uses it instead of its own login. ${storage?.detail ?? ''}`}
          value=""
          save={async (key) => key.trim() !== '' && save('anthropicApiKey', key.trim())}
        />
        {hasKey && (
          <Button look="small" className="self-start" onClick={() => attempt(save('anthropicApiKey', ''))}>
            Remove the key
          </Button>
        )}
      </Section>
      <NotificationSettings />
      <TerminalSettings />
      <Section title="This computer">
        <SavedSwitch
          label="Verbose logging"
          hint={`Logs are in the logs folder of ${computer.info.home}.`}
          value={settings.verboseLogging}
          save={(verbose) => save('verboseLogging', verbose)}
        />
        <p className="text-dim text-small">
          Agents run as you, and can reach whatever you can. A worktree keeps their edits apart, but Crystal is no
          sandbox.
        </p>
      </Section>
    </Dialog>
  );
}
