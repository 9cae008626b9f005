-- A session's shells, in the order of their tabs. `scrollback` is text with escape sequences.
CREATE TABLE terminals (
  id TEXT PRIMARY KEY,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  title TEXT NOT NULL,
  name TEXT,
  tmux_pane TEXT,
  created_at DATETIME DEFAULT CURRENT_TIMESTAMP,
  scrollback TEXT NOT NULL DEFAULT ''
);
CREATE INDEX idx_terminals_session_id ON terminals (session_id);
