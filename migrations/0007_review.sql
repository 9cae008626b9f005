-- Comments not yet sent to the agent. `snapshot` is a commit under refs/crystal/ that holds the file they were made on.
CREATE TABLE review_comments (
  id TEXT PRIMARY KEY,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  snapshot TEXT NOT NULL,
  side TEXT NOT NULL CHECK (side IN ('before', 'after')),
  path TEXT NOT NULL,
  start_line INTEGER NOT NULL,
  end_line INTEGER NOT NULL,
  quote TEXT NOT NULL,
  text TEXT NOT NULL DEFAULT '',
  created_at DATETIME DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX idx_review_comments_session_id ON review_comments (session_id);

-- Versions of files that the user has marked as viewed. `version` is git's mode and object id, or empty for a deletion.
CREATE TABLE viewed_files (
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  path TEXT NOT NULL,
  version TEXT NOT NULL,
  PRIMARY KEY (session_id, path, version)
) WITHOUT ROWID;
