-- Users' scripts read these tables by name. Times are declared DATETIME because the earlier app of the same name
-- destroys a file whose last_viewed_at is TEXT.

CREATE TABLE projects (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  path TEXT NOT NULL UNIQUE,
  system_prompt TEXT,
  build_script TEXT,
  check_command TEXT,
  copy_files TEXT NOT NULL DEFAULT '[]',
  active BOOLEAN DEFAULT 0,
  default_permission_mode TEXT DEFAULT 'ignore' CHECK (default_permission_mode IN ('approve', 'ignore')),
  open_ide_command TEXT,
  display_order INTEGER,
  worktree_folder TEXT,
  lastUsedModel TEXT DEFAULT 'claude-sonnet-4-20250514',
  commit_mode TEXT DEFAULT 'checkpoint' CHECK (commit_mode IN ('structured', 'checkpoint', 'disabled')),
  commit_structured_prompt_template TEXT,
  commit_checkpoint_prefix TEXT DEFAULT 'checkpoint: ',
  created_at DATETIME DEFAULT CURRENT_TIMESTAMP,
  updated_at DATETIME DEFAULT CURRENT_TIMESTAMP,
  -- Only for old data.
  run_script TEXT,
  main_branch TEXT
);
CREATE INDEX idx_projects_display_order ON projects (display_order);
CREATE UNIQUE INDEX idx_projects_one_active ON projects (active) WHERE active = 1;

CREATE TABLE project_run_commands (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
  command TEXT NOT NULL,
  display_name TEXT,
  order_index INTEGER DEFAULT 0,
  created_at DATETIME DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX idx_project_run_commands_project_id ON project_run_commands (project_id);

CREATE TABLE folders (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  project_id INTEGER NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
  parent_folder_id TEXT REFERENCES folders (id) ON DELETE CASCADE,
  display_order INTEGER DEFAULT 0,
  created_at DATETIME DEFAULT CURRENT_TIMESTAMP,
  updated_at DATETIME DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX idx_folders_project_id ON folders (project_id);
CREATE INDEX idx_folders_display_order ON folders (project_id, display_order);
CREATE INDEX idx_folders_parent_id ON folders (parent_folder_id);

CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  initial_prompt TEXT NOT NULL,
  created_at DATETIME DEFAULT CURRENT_TIMESTAMP,
  updated_at DATETIME DEFAULT CURRENT_TIMESTAMP,

  project_id INTEGER REFERENCES projects (id) ON DELETE CASCADE,
  folder_id TEXT REFERENCES folders (id) ON DELETE SET NULL,
  display_order INTEGER,
  is_favorite BOOLEAN DEFAULT 0,
  archived BOOLEAN DEFAULT 0,
  last_viewed_at DATETIME,

  -- The branch it began on. head_branch is the one it is on now, and null when HEAD is detached.
  worktree_name TEXT NOT NULL,
  worktree_path TEXT NOT NULL,
  is_main_repo BOOLEAN DEFAULT 0,
  base_commit TEXT,
  base_branch TEXT,
  commit_mode TEXT,
  commit_mode_settings TEXT,
  auto_commit BOOLEAN DEFAULT 1,
  head_branch TEXT,
  -- Crystal made the branch, so deleting the session takes it.
  owns_branch BOOLEAN NOT NULL DEFAULT 0,
  -- The step of set-up that is still to do.
  setup_step TEXT CHECK (setup_step IN ('worktree', 'files', 'build')),
  last_snapshot TEXT,
  commits_ahead INTEGER NOT NULL DEFAULT 0,
  stats_additions INTEGER NOT NULL DEFAULT 0,
  stats_deletions INTEGER NOT NULL DEFAULT 0,

  status TEXT NOT NULL DEFAULT 'pending',
  pid INTEGER,
  exit_code INTEGER,
  run_started_at DATETIME,
  last_output TEXT,
  last_activity DATETIME,
  permission_mode TEXT DEFAULT 'ignore' CHECK (permission_mode IN ('approve', 'ignore')),
  model TEXT DEFAULT 'claude-sonnet-4-20250514',
  effort TEXT,
  skip_continue_next BOOLEAN DEFAULT 0,
  queue_paused BOOLEAN NOT NULL DEFAULT 0,
  error TEXT,
  error_remedy TEXT,
  -- The error came before the turn could begin, so its prompt is still in the queue.
  error_in_setup BOOLEAN NOT NULL DEFAULT 0,
  cost_usd REAL NOT NULL DEFAULT 0,
  context_used INTEGER,
  context_size INTEGER,

  agent TEXT,
  native_session_id TEXT,
  claude_session_id TEXT,
  native_log_file TEXT,

  lifecycle_status TEXT NOT NULL DEFAULT 'active' CHECK (lifecycle_status IN ('active', 'headless', 'closing', 'closed')),
  -- What a closing session is on its way to, so that the next start can finish it.
  closing_for TEXT CHECK (closing_for IN ('archive', 'delete', 'project-removal')),
  closed_at DATETIME,
  computer_name TEXT,
  tmux_session_name TEXT
);
CREATE INDEX idx_sessions_archived ON sessions (archived);
CREATE INDEX idx_sessions_project_id ON sessions (project_id);
CREATE INDEX idx_sessions_folder_id ON sessions (folder_id);
CREATE INDEX idx_sessions_is_main_repo ON sessions (is_main_repo, project_id);
CREATE INDEX idx_sessions_display_order ON sessions (project_id, display_order);

-- One row for each turn.
CREATE TABLE prompt_markers (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  prompt_text TEXT NOT NULL,
  output_index INTEGER NOT NULL,
  output_line INTEGER,
  timestamp DATETIME DEFAULT CURRENT_TIMESTAMP,
  completion_timestamp DATETIME,
  number INTEGER,
  -- The id that the prompt had in prompt_queue. Null when the agent began the turn itself.
  prompt_id TEXT UNIQUE,
  attachments TEXT NOT NULL DEFAULT '[]',
  plan BOOLEAN NOT NULL DEFAULT 0,
  first_output_id INTEGER,
  agent TEXT,
  native_session_id TEXT,
  resume_point TEXT,
  instructions_hash TEXT,
  -- The turn began with a cleared context.
  starts_afresh BOOLEAN NOT NULL DEFAULT 0,
  start_snapshot TEXT,
  end_snapshot TEXT,
  start_head TEXT,
  end_head TEXT,
  outcome TEXT CHECK (outcome IN ('completed', 'failed', 'stopped', 'interrupted')),
  cost_usd REAL,
  -- The agent's running total for its conversation, from which the next turn's cost is counted.
  conversation_cost_usd REAL,
  rewound_at DATETIME
);
CREATE INDEX idx_prompt_markers_session_id ON prompt_markers (session_id);
CREATE INDEX idx_prompt_markers_timestamp ON prompt_markers (timestamp);
CREATE INDEX idx_prompt_markers_number ON prompt_markers (session_id, number);
CREATE INDEX idx_prompt_markers_unfinished ON prompt_markers (session_id) WHERE outcome IS NULL;

-- prompt_marker_id has no foreign key here or in conversation_messages: markers go only with their session, and the
-- index that the key would need would slow every write.
CREATE TABLE session_outputs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  prompt_marker_id INTEGER,
  type TEXT NOT NULL,
  timestamp DATETIME DEFAULT CURRENT_TIMESTAMP,
  -- Last, so that the other columns are read without passing over it.
  data TEXT NOT NULL
);
CREATE INDEX idx_session_outputs_session_id ON session_outputs (session_id);
CREATE INDEX idx_session_outputs_timestamp ON session_outputs (timestamp);

CREATE TABLE conversation_messages (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  prompt_marker_id INTEGER,
  message_type TEXT NOT NULL CHECK (message_type IN ('user', 'assistant', 'system')),
  timestamp DATETIME DEFAULT CURRENT_TIMESTAMP,
  content TEXT NOT NULL
);
CREATE INDEX idx_conversation_messages_session_id ON conversation_messages (session_id);
CREATE INDEX idx_conversation_messages_timestamp ON conversation_messages (timestamp);

CREATE TABLE execution_diffs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  prompt_marker_id INTEGER REFERENCES prompt_markers (id) ON DELETE SET NULL,
  execution_sequence INTEGER NOT NULL,
  stats_additions INTEGER DEFAULT 0,
  stats_deletions INTEGER DEFAULT 0,
  stats_files_changed INTEGER DEFAULT 0,
  before_commit_hash TEXT,
  after_commit_hash TEXT,
  commit_message TEXT,
  timestamp DATETIME DEFAULT CURRENT_TIMESTAMP,
  files_changed TEXT,
  git_diff TEXT
);
CREATE INDEX idx_execution_diffs_session_id ON execution_diffs (session_id);
CREATE INDEX idx_execution_diffs_timestamp ON execution_diffs (timestamp);
CREATE INDEX idx_execution_diffs_prompt_marker_id ON execution_diffs (prompt_marker_id);
CREATE INDEX idx_execution_diffs_sequence ON execution_diffs (session_id, execution_sequence);

CREATE TABLE prompt_queue (
  id TEXT PRIMARY KEY,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  position INTEGER NOT NULL,
  attachments TEXT NOT NULL DEFAULT '[]',
  plan BOOLEAN NOT NULL DEFAULT 0,
  not_before DATETIME,
  created_at DATETIME DEFAULT CURRENT_TIMESTAMP,
  prompt_text TEXT NOT NULL
);
CREATE INDEX idx_prompt_queue_session_id ON prompt_queue (session_id, position);
