-- The agent's next start continues its conversation from this point, as a new one.
ALTER TABLE sessions ADD COLUMN resume_point TEXT;

ALTER TABLE prompt_markers ADD COLUMN end_branch TEXT;
-- In a fork, the turn that this one is a copy of. A copy counts for no cost or total.
ALTER TABLE prompt_markers ADD COLUMN copied_from INTEGER;
CREATE INDEX idx_prompt_markers_copied_from ON prompt_markers (copied_from, session_id) WHERE copied_from IS NOT NULL;
CREATE INDEX idx_prompt_markers_native_session_id ON prompt_markers (native_session_id);

CREATE TABLE rewinds (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  timestamp DATETIME DEFAULT CURRENT_TIMESTAMP,
  -- The rewind that this one undid.
  undoes INTEGER,
  finished BOOLEAN NOT NULL DEFAULT 0,
  -- JSON: the session as it was just before, which an undo goes back to.
  earlier TEXT NOT NULL,
  -- JSON: the paths that were ignored until this rewind. No later one removes them.
  exposed TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX idx_rewinds_session_id ON rewinds (session_id);
