ALTER TABLE projects ADD COLUMN archive_script TEXT;
-- What crystal.json held when the user last approved it, as JSON.
ALTER TABLE projects ADD COLUMN approved_setup TEXT;
-- The digest of a crystal.json that the user chose to go without.
ALTER TABLE projects ADD COLUMN declined_setup_digest TEXT;

-- The first port of each session's block.
CREATE TABLE session_ports (
  session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
  first_port INTEGER NOT NULL UNIQUE
);
