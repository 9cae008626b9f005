export const settingsPages = {
  general: 'General',
  agents: 'Agents',
  permissions: 'Permissions',
  turns: 'Turns',
  hooks: 'Outside agents',
  notifications: 'Notifications',
  terminal: 'Terminal',
  storage: 'Storage',
};

export type SettingsPage = keyof typeof settingsPages;
