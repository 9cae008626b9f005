CREATE TABLE ui_state (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL UNIQUE,
  value TEXT NOT NULL,
  updated_at DATETIME DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX idx_ui_state_key ON ui_state (key);

CREATE TABLE user_preferences (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL UNIQUE,
  value TEXT NOT NULL,
  updated_at DATETIME DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX idx_user_preferences_key ON user_preferences (key);

CREATE TABLE app_opens (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  opened_at DATETIME DEFAULT CURRENT_TIMESTAMP,
  app_version TEXT
);
CREATE INDEX idx_app_opens_opened_at ON app_opens (opened_at);
