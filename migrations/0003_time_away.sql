-- When the last window of that launch went away. Null while one is open, and after a crash.
ALTER TABLE app_opens ADD COLUMN closed_at DATETIME;

CREATE INDEX idx_prompt_markers_completion_timestamp ON prompt_markers (completion_timestamp);
