export const settingsPages = {
  general: 'General',
  agents: 'Agents',
  permissions: 'Permissions',
  turns: 'Turns',
  notifications: 'Notifications',
  terminal: 'Terminal',
  storage: 'Storage',
};

export type SettingsPage = keyof typeof settingsPages;
