-- `agent` is an agent's id, or a profile's. One with no row is available.
CREATE TABLE agent_availability (
  agent TEXT PRIMARY KEY,
  available BOOLEAN NOT NULL DEFAULT 1,
  -- Null while it is unavailable means until the user says otherwise.
  unavailable_until DATETIME,
  reason TEXT,
  -- What the agent last said of its quota, as JSON.
  quota TEXT
);

-- Why the next prompt has not started. A session that waits goes on waiting after a restart.
ALTER TABLE sessions ADD COLUMN waits_for TEXT CHECK (waits_for IN ('agent', 'slot', 'time'));
ALTER TABLE sessions ADD COLUMN waits_until DATETIME;

-- Crystal queued it, to finish a turn that a usage limit cut short.
ALTER TABLE prompt_queue ADD COLUMN continues BOOLEAN NOT NULL DEFAULT 0;
ALTER TABLE prompt_markers ADD COLUMN continues BOOLEAN NOT NULL DEFAULT 0;
ALTER TABLE prompt_markers ADD COLUMN limited BOOLEAN NOT NULL DEFAULT 0;
ALTER TABLE prompt_markers ADD COLUMN input_tokens INTEGER;
ALTER TABLE prompt_markers ADD COLUMN output_tokens INTEGER;

-- Prompts that went into a running turn, so that sending one again after a lost reply adds nothing.
CREATE TABLE steered_prompts (
  id TEXT PRIMARY KEY,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE
);
CREATE INDEX idx_steered_prompts_session_id ON steered_prompts (session_id);
