-- In every table here, `project` is a repository's key from memory_projects, or the name of a memory of its own.
-- Epochs are milliseconds since 1970.
CREATE TABLE memory_projects (
  project_id INTEGER PRIMARY KEY REFERENCES projects (id) ON DELETE CASCADE,
  project TEXT NOT NULL,
  gives_context BOOLEAN NOT NULL DEFAULT 1
);

CREATE TABLE memory_manual_sessions (
  memory_session_id TEXT PRIMARY KEY,
  project TEXT NOT NULL UNIQUE,
  created_at_epoch INTEGER NOT NULL
);

CREATE TABLE memory_observations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  -- A session's id, which outlives the session here, or the project's manual session.
  memory_session_id TEXT NOT NULL,
  project TEXT NOT NULL,
  type TEXT NOT NULL DEFAULT 'note',
  created_at_epoch INTEGER NOT NULL,
  pinned BOOLEAN NOT NULL DEFAULT 0,
  prompt_marker_id INTEGER REFERENCES prompt_markers (id) ON DELETE SET NULL,
  by_agent BOOLEAN NOT NULL DEFAULT 0,
  -- Of the title and the narrative, so that the same thing is kept once.
  digest TEXT,
  -- The stems of the title and of the narrative. Null after another program has written them, until the next search.
  words TEXT,
  title TEXT NOT NULL,
  narrative TEXT NOT NULL DEFAULT ''
);
CREATE INDEX idx_memory_observations_project ON memory_observations (project, pinned);
CREATE INDEX idx_memory_observations_digest ON memory_observations (digest);
CREATE INDEX idx_memory_observations_session ON memory_observations (memory_session_id);
CREATE INDEX idx_memory_observations_marker ON memory_observations (prompt_marker_id) WHERE prompt_marker_id IS NOT NULL;
CREATE INDEX idx_memory_observations_unread ON memory_observations (id) WHERE words IS NULL;

-- It only says which notes hold a word. Each word has its project before it, so that a lookup reads no other's.
CREATE VIRTUAL TABLE memory_index USING fts5 (words, content = '', tokenize = 'ascii', detail = 'none');

CREATE TRIGGER memory_index_insert AFTER INSERT ON memory_observations BEGIN
  INSERT INTO memory_index (rowid, words) VALUES (new.id, replace(new.words, ' ', ' ' || hex(new.project) || 'x'));
END;
CREATE TRIGGER memory_index_delete AFTER DELETE ON memory_observations BEGIN
  INSERT INTO memory_index (memory_index, rowid, words)
    VALUES ('delete', old.id, replace(old.words, ' ', ' ' || hex(old.project) || 'x'));
END;
CREATE TRIGGER memory_index_update AFTER UPDATE OF project, words ON memory_observations BEGIN
  INSERT INTO memory_index (memory_index, rowid, words)
    VALUES ('delete', old.id, replace(old.words, ' ', ' ' || hex(old.project) || 'x'));
  INSERT INTO memory_index (rowid, words) VALUES (new.id, replace(new.words, ' ', ' ' || hex(new.project) || 'x'));
END;
CREATE TRIGGER memory_observations_edited AFTER UPDATE OF title, narrative ON memory_observations BEGIN
  UPDATE memory_observations SET words = NULL, digest = NULL WHERE id = new.id;
END;

CREATE TABLE memory_summaries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  memory_session_id TEXT NOT NULL UNIQUE REFERENCES sessions (id) ON DELETE CASCADE,
  project TEXT NOT NULL,
  request TEXT NOT NULL,
  completed TEXT NOT NULL DEFAULT '',
  -- JSON: the paths that its turns changed.
  files TEXT NOT NULL DEFAULT '[]',
  next_steps TEXT NOT NULL DEFAULT '',
  -- When its last turn ended.
  created_at_epoch INTEGER NOT NULL,
  hidden BOOLEAN NOT NULL DEFAULT 0,
  stale BOOLEAN NOT NULL DEFAULT 0
);
CREATE INDEX idx_memory_summaries_project ON memory_summaries (project, created_at_epoch);
CREATE INDEX idx_memory_summaries_stale ON memory_summaries (id) WHERE stale;

-- Emptied in the rewind's own transaction, so that no reader finds what was taken back, even after a crash.
CREATE TRIGGER memory_summaries_rewound AFTER UPDATE OF rewound_at ON prompt_markers BEGIN
  UPDATE memory_summaries SET request = '', completed = '', files = '[]', next_steps = '', stale = 1
    WHERE memory_session_id = new.session_id;
END;

-- Every turn that ends adds a row to execution_diffs. Those up to this one are in the summaries.
CREATE TABLE memory_cursor (diff_id INTEGER NOT NULL);
INSERT INTO memory_cursor VALUES (0);

-- The block that a conversation began with. One from the hook has only `native_id`, until its session has had a turn.
CREATE TABLE memory_contexts (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id TEXT REFERENCES sessions (id) ON DELETE CASCADE,
  prompt_marker_id INTEGER,
  native_id TEXT,
  created_at_epoch INTEGER NOT NULL,
  text TEXT NOT NULL
);
CREATE INDEX idx_memory_contexts_session_id ON memory_contexts (session_id);
