-- The issue that a session was started from.
CREATE TABLE session_issues (
  session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
  -- As host/owner/name.
  repository TEXT NOT NULL,
  number INTEGER NOT NULL
);

-- Where a session's branch goes. This is kept here because git would keep it in the config that all worktrees share.
CREATE TABLE published_branches (
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  branch TEXT NOT NULL,
  -- A remote's name, or the URL of a fork that has none.
  remote TEXT NOT NULL,
  remote_branch TEXT NOT NULL,
  -- What Crystal last pushed there, or started the session from. Only this is ever overwritten.
  pushed_tip TEXT,
  -- JSON: as GitHub last told it.
  pull_request TEXT,
  PRIMARY KEY (session_id, branch)
);
