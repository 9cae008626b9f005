-- Chat messages to remove. `session_id` has no foreign key here or below, because a message outlives its session.
CREATE TABLE pending_message_deletions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id TEXT,
  message_id INTEGER NOT NULL UNIQUE,
  deletion_type TEXT NOT NULL CHECK (deletion_type IN ('user_input', 'feedback')),
  created_at DATETIME DEFAULT CURRENT_TIMESTAMP,
  -- The next notice or input has come, so it can go.
  due BOOLEAN NOT NULL DEFAULT 0
);

-- How far the paired chat has been read and told. The other tables are about this chat.
CREATE TABLE telegram_chat (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  -- The bot's id and the chat's.
  address TEXT NOT NULL,
  last_update_id INTEGER,
  last_message_id INTEGER,
  -- Set while it is not known whether a message that was sent after this one arrived.
  doubt_after INTEGER,
  -- Turns up to this one are in telegram_turns, or are not to be told. Null starts again from the present.
  last_marker_id INTEGER,
  telling_since DATETIME
);

-- Turns whose result is still to be told.
CREATE TABLE telegram_turns (
  marker_id INTEGER PRIMARY KEY REFERENCES prompt_markers (id) ON DELETE CASCADE
);

CREATE TABLE telegram_outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  letter TEXT NOT NULL
);

-- What each message is about, for replies and buttons.
CREATE TABLE telegram_messages (
  message_id INTEGER PRIMARY KEY,
  session_id TEXT,
  -- What it shows, when that changes: a request, or a turn's progress.
  subject TEXT,
  live BOOLEAN NOT NULL DEFAULT 0,
  -- What its buttons stand for, as JSON.
  menu TEXT,
  prompt_id TEXT,
  created_at DATETIME DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX idx_telegram_messages_live ON telegram_messages (message_id) WHERE live;

CREATE TABLE telegram_topics (
  session_id TEXT PRIMARY KEY,
  thread_id INTEGER NOT NULL,
  name TEXT NOT NULL
);

CREATE TABLE voice_assignments (
  id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
  service_name TEXT NOT NULL,
  voice TEXT NOT NULL,
  assigned_at DATETIME DEFAULT CURRENT_TIMESTAMP
);
