-- The other computers that this one reaches over SSH. Their projects and sessions are in their own databases.
CREATE TABLE computers (
  name TEXT PRIMARY KEY COLLATE NOCASE,
  ssh_target TEXT NOT NULL,
  -- What stands in for `crystalctl` there.
  command TEXT,
  created_at DATETIME NOT NULL
);
