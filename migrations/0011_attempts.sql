-- Sessions that share it are attempts at the same work. Moving them out of their folder does not part them.
ALTER TABLE sessions ADD COLUMN attempt_group TEXT;
CREATE INDEX idx_sessions_attempt_group ON sessions (attempt_group) WHERE attempt_group IS NOT NULL;

-- The latest run of the project's check in an attempt's worktree. It holds for that command and those files.
CREATE TABLE attempt_checks (
  session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
  command TEXT NOT NULL,
  tree TEXT NOT NULL,
  -- Null when it passed.
  failure TEXT,
  output TEXT
);
