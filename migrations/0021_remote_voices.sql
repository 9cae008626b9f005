-- As voice_assignments, for the sessions of other computers. A row lasts only while its session is live.
CREATE TABLE remote_voice_assignments (
  computer_name TEXT NOT NULL COLLATE NOCASE REFERENCES computers (name) ON DELETE CASCADE,
  id TEXT NOT NULL,
  service_name TEXT NOT NULL,
  voice TEXT NOT NULL,
  assigned_at DATETIME DEFAULT CURRENT_TIMESTAMP,
  PRIMARY KEY (computer_name, id)
);
