import type { settingsApi, settingsTopic } from '../../shared/api/settings.ts';
import type { Handlers, TopicHandler } from '../api/handlers.ts';
import type { SettingsStore } from './store.ts';

export const settingsHandlers = (store: SettingsStore): Handlers<typeof settingsApi> => ({
  get: () => store.reload(),
  set: ({ key, value }) => store.set(key, value),
});

export const settingsTopicHandler = (store: SettingsStore): TopicHandler<typeof settingsTopic> => ({
  listen: (_params, send) => store.changes.on(send),
  // A file broken by hand must not keep a window from opening. Reading or changing a setting reports it.
  state: () => store.reload().catch(() => store.get()),
});
