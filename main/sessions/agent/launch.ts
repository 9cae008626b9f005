import { createHash } from 'node:crypto';
import { relative } from 'node:path';
import type { Project } from '../../../shared/api/projects.ts';
import type { Launch, ProjectConfig } from '../../agents/index.ts';
import { SANDBOX_INSTRUCTIONS } from '../sandbox/instructions.ts';
import type { Services } from '../services/services.ts';
import { isSandboxed } from '../store/permission-mode.ts';
import type { SessionRow } from '../store/sessions.ts';
import { commitSettingsOf } from '../store/view.ts';
import { sessionVariables } from '../worktree/environment.ts';
import { describeRepositories } from './repositories-text.ts';

type Deps = Services<
  'agents' | 'db' | 'git' | 'home' | 'ports' | 'projects' | 'sessionStore' | 'settings' | 'sockets' | 'turns'
>;

const COMMIT_YOURSELF =
  'When you have finished a piece of work that changed files, commit it with git: one commit for each logical change, ' +
  "with a message in the style of this repository's history. Leave nothing uncommitted.";

function instructionsFor(
  { settings }: Deps,
  row: SessionRow,
  project: Project,
  cwd: string,
  repositories: string | null,
): string {
  const { mode, template } = commitSettingsOf(row);
  const commits = mode === 'structured' && (template || project.commitStructuredPromptTemplate || COMMIT_YOURSELF);
  const root = row.origin === 'crystal' && relative(cwd, row.worktree_path);
  const paths =
    root && `Files that the user mentions with @ or in review comments are named from the repository's root, ${root}.`;
  const sandbox = isSandboxed(row) && SANDBOX_INSTRUCTIONS;
  return [settings.get().globalSystemPrompt, project.systemPrompt, repositories, commits, paths, sandbox]
    .filter(Boolean)
    .join('\n\n');
}

/** Returns the folder, model, instructions and conversation that the agent's next turn should run with. */
export async function launchFor(
  deps: Deps,
  row: SessionRow,
  project: Project,
  config: ProjectConfig,
): Promise<{ launch: Launch; instructionsHash: string }> {
  const { cwd } = config.dirs;
  const rows = await deps.sessionStore.repositoriesOf(row);
  const otherFolders = rows.map(({ worktree_path }) => worktree_path).filter((path) => relative(cwd, path) !== '');
  const instructions = instructionsFor(deps, row, project, cwd, await describeRepositories(deps, rows, cwd));
  const instructionsHash = createHash('sha256').update(instructions).digest('hex').slice(0, 16);
  const nativeId = row.skip_continue_next ? null : row.native_session_id;
  const resume = nativeId
    ? { nativeId, at: row.resume_point, ...(await deps.turns.conversation(nativeId, instructionsHash)) }
    : null;
  const { model, effort } = row;
  const env = await sessionVariables(deps, row);
  return { launch: { cwd, otherFolders, config, env, model, effort, instructions, resume }, instructionsHash };
}
