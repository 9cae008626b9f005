import type { Archived, archiveApi, archiveTopic } from '../../shared/api/archive.ts';
import type { Handlers, TopicHandler } from '../api/handlers.ts';
import { isoTime } from '../db/time.ts';
import { readCheckout } from '../git/checkout.ts';
import { commitsSharedOnlyBy } from '../git/shared-commits.ts';
import type { SessionDeps } from '../sessions/deps.ts';
import { mergedCommits } from '../sessions/merged-work.ts';

const LISTED = 20;
const SELECT = `SELECT id, name, project_id AS projectId, folder_id AS folderId, head_branch AS branch,
  is_main_repo AS inMainCheckout, stats_additions AS additions, stats_deletions AS deletions,
  coalesce(closed_at, last_activity, created_at) AS archivedAt
  FROM sessions WHERE archived`;

const fromRow = (row: Archived): Archived => ({
  ...row,
  inMainCheckout: Boolean(row.inMainCheckout),
  archivedAt: isoTime(row.archivedAt),
});

export const archiveTopicHandler = ({ db, events, log }: SessionDeps): TopicHandler<typeof archiveTopic> => ({
  listen: (_params, send) =>
    events.on(({ sessionId: id, event }) => {
      if (event.type !== 'session' && event.type !== 'deleted') return;
      db.read((reader) => reader.get<Archived>(`${SELECT} AND id = ?`, id)).then(
        (row) => send(row ? { type: 'archived', session: fromRow(row) } : { type: 'absent', id }),
        (error) => log.warn({ err: error, session: id }, 'an archived session could not be read'),
      );
    }),
  state: () => db.read((reader) => reader.all<Archived>(`${SELECT} ORDER BY archivedAt DESC`).map(fromRow)),
});

export const archiveHandlers = ({ store, projects, git }: SessionDeps): Handlers<typeof archiveApi> => ({
  async sharedLoss({ ids }) {
    const chosen = new Set(ids);
    const going = (await store.list({ all: true })).filter((row) => chosen.has(row.id) && row.owns_branch);
    let commits: string[] = [];
    for (const [projectId, rows] of Map.groupBy(going, (row) => row.project_id)) {
      const repository = await readCheckout(git.at((await projects.get(projectId)).path));
      const branches = rows.map((row) => row.worktree_name);
      if (!repository) continue;
      const merged = await Promise.all(rows.map((row) => mergedCommits(repository.git, row, null)));
      commits = commits.concat(await commitsSharedOnlyBy(repository.git, branches, merged.flat()));
    }
    return { commits: commits.slice(0, LISTED), commitCount: commits.length };
  },
});
