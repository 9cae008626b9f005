-- The last merge of a session, by Crystal or elsewhere: a snapshot of its files as they were merged, and the
-- base's commit that took them.
ALTER TABLE sessions ADD COLUMN merged_work TEXT;
ALTER TABLE sessions ADD COLUMN merged_commit TEXT;
ALTER TABLE sessions ADD COLUMN merged_at DATETIME;
-- It has been merged, and has changed nothing since.
ALTER TABLE sessions ADD COLUMN is_merged BOOLEAN NOT NULL DEFAULT 0;
-- Why the merge queue skipped it, until the user has dealt with that.
ALTER TABLE sessions ADD COLUMN merge_error TEXT;

-- A session's place in its project's merge queue, and then what came of it.
CREATE TABLE merge_queue (
  id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
  position INTEGER NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('waiting', 'working', 'with-agent', 'landed', 'failed')),
  strategy TEXT NOT NULL,
  message TEXT,
  -- The session is still to be archived, once it has landed.
  archive BOOLEAN NOT NULL DEFAULT 0,
  fixes_allowed INTEGER NOT NULL DEFAULT 0,
  fixes_used INTEGER NOT NULL DEFAULT 0,
  check_command TEXT,
  failure_code TEXT,
  reason TEXT,
  output TEXT,
  landed_commit TEXT,
  updated_at DATETIME DEFAULT CURRENT_TIMESTAMP
);

-- A merge under way, so that the next start can finish or undo what a crash cuts short.
CREATE TABLE merge_attempts (
  id TEXT PRIMARY KEY,
  session_id TEXT NOT NULL,
  repository TEXT NOT NULL,
  worktree_path TEXT NOT NULL,
  -- JSON, while the base is being moved.
  move TEXT
);
