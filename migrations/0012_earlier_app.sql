-- Set on the rows that the earlier app wrote, to their place in their turn: first, middle, last or only.
ALTER TABLE session_outputs ADD COLUMN imported TEXT;
-- Its tabs wrote at the same time. To show each turn whole, this row's place in the transcript goes to that row.
ALTER TABLE session_outputs ADD COLUMN shows_id INTEGER;

-- The title of the tab, in a session that had several conversations.
ALTER TABLE prompt_markers ADD COLUMN tab TEXT;
-- Why one of its markers is no turn: `duplicate` or `agent-message`. It also has `rewound_at`, so that queries skip it.
ALTER TABLE prompt_markers ADD COLUMN not_a_turn TEXT;

-- Its branch, base and snapshots are still to be looked up in the project's repository.
ALTER TABLE sessions ADD COLUMN needs_linking BOOLEAN NOT NULL DEFAULT 0;

CREATE TABLE imports (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  imported_at DATETIME DEFAULT CURRENT_TIMESTAMP,
  seen BOOLEAN NOT NULL DEFAULT 0,
  -- JSON: what was brought in, and what was amiss.
  report TEXT NOT NULL
);
