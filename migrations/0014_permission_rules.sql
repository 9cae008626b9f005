-- What agents may do without asking: in one session, or with no session in all of a project's.
CREATE TABLE permission_rules (
  id INTEGER PRIMARY KEY,
  project_id INTEGER NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
  session_id TEXT REFERENCES sessions (id) ON DELETE CASCADE,
  -- `command` is that command exactly, `prefix` that command with any more arguments, `edits` changes to the worktree's files.
  kind TEXT NOT NULL,
  -- Empty for `edits`.
  command TEXT NOT NULL,
  created_at DATETIME NOT NULL
);
CREATE UNIQUE INDEX idx_permission_rules ON permission_rules (project_id, ifnull(session_id, ''), kind, command);
CREATE INDEX idx_permission_rules_session ON permission_rules (session_id);
