-- Events from agents' hooks, until they have been dealt with. `session_id` is the agent's own id, with no foreign key,
-- because an event can come before its session.
CREATE TABLE hook_outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id TEXT,
  event_type TEXT,
  payload TEXT,
  created_at DATETIME DEFAULT CURRENT_TIMESTAMP,
  next_attempt_at DATETIME,
  attempt_count INTEGER NOT NULL DEFAULT 0,
  last_error TEXT,
  delivered_at DATETIME,
  locked_at DATETIME,
  -- Null is the default agent.
  agent TEXT,
  pid INTEGER,
  -- The file that it waited in, so that a crash while draining cannot add it twice.
  spool_name TEXT UNIQUE
);
CREATE INDEX idx_hook_outbox_waiting ON hook_outbox (session_id, id) WHERE delivered_at IS NULL;
CREATE INDEX idx_hook_outbox_delivered_at ON hook_outbox (delivered_at, created_at);
