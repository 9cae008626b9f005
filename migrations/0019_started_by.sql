-- For a session that an agent started: the session that the user began, from which it descends. It has no foreign
-- key, because it may also name an agent outside Crystal.
ALTER TABLE sessions ADD COLUMN started_by TEXT;

CREATE INDEX idx_sessions_started_by ON sessions (started_by) WHERE started_by IS NOT NULL;
