-- One row for each prompt, reply, command and changed path. All of it can be made again from session_outputs.
CREATE TABLE search_entries (
  -- Its second since 1970 times 65,536, plus a count. The index is read in this order, which makes it newest first.
  id INTEGER PRIMARY KEY,
  -- Null once the output has been deleted, until the indexer has taken its words out too.
  output_id INTEGER REFERENCES session_outputs (id) ON DELETE SET NULL,
  -- Which of that output's transcript items it is.
  item INTEGER NOT NULL
);
CREATE INDEX idx_search_entries_output_id ON search_entries (output_id);

-- By the entry's id. Crystal splits and folds the text itself, and stores the result with spaces between.
CREATE VIRTUAL TABLE search_index USING fts5 (words, others, tokenize = 'ascii', prefix = '3', columnsize = 0);
-- Otherwise a deleted session's words would stay until their part of the index happened to be rewritten.
INSERT INTO search_index (search_index, rank) VALUES ('secure-delete', 1);
CREATE VIRTUAL TABLE search_words USING fts5vocab (search_index, instance);

-- The ranges of session_outputs that are still to be indexed. The one with no `last` takes all that is new.
CREATE TABLE search_backlog (
  id INTEGER PRIMARY KEY,
  after INTEGER NOT NULL,
  last INTEGER
);
INSERT INTO search_backlog (after) VALUES (0);
