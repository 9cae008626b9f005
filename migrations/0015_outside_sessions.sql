-- A session that began outside is only followed until it is adopted. Either way is_main_repo is set, since its folder
-- is the user's own.
ALTER TABLE sessions ADD COLUMN origin TEXT NOT NULL DEFAULT 'crystal' CHECK (origin IN ('crystal', 'outside', 'adopted'));
-- Where its agent runs, from worktree_path. Agents find a conversation by the folder that it began in.
ALTER TABLE sessions ADD COLUMN agent_folder TEXT NOT NULL DEFAULT '';
-- Its agent waits for an answer in its own terminal.
ALTER TABLE sessions ADD COLUMN asks_outside BOOLEAN NOT NULL DEFAULT 0;
CREATE INDEX idx_sessions_native_session_id ON sessions (native_session_id);
CREATE INDEX idx_sessions_claude_session_id ON sessions (claude_session_id);

-- What is known of a conversation that began outside. It has no session until its repository is a project.
CREATE TABLE outside_conversations (
  native_id TEXT PRIMARY KEY,
  agent TEXT NOT NULL,
  session_id TEXT UNIQUE REFERENCES sessions (id) ON DELETE CASCADE,
  cwd TEXT NOT NULL,
  -- To offer as a project. Null when there is none, or the user has declined.
  repository TEXT,
  log_file TEXT,
  -- How far the log has been read, and a digest of the bytes before that, by which a rewritten log is told.
  log_offset INTEGER NOT NULL DEFAULT 0,
  log_digest TEXT NOT NULL DEFAULT '',
  -- The last thing that its hooks told, and when.
  state TEXT NOT NULL,
  heard_at DATETIME NOT NULL,
  pid INTEGER,
  -- The files at its latest prompt, until the log has shown the turn that they belong to.
  start_snapshot TEXT,
  start_head TEXT,
  start_at DATETIME
);

-- The steps of its log that a session has, so that reading any part again adds nothing.
CREATE TABLE outside_steps (
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  key TEXT NOT NULL,
  PRIMARY KEY (session_id, key)
) WITHOUT ROWID;

-- Agents keep the logs of deleted sessions, which an import must not bring back.
CREATE TABLE deleted_conversations (
  native_id TEXT PRIMARY KEY,
  deleted_at DATETIME NOT NULL
) WITHOUT ROWID;
