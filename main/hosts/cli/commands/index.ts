import type { Command } from 'commander';
import type { Context } from '../common/context.ts';
import { addAgentCommands } from './agents.ts';
import { addAttachCommand } from './attach.ts';
import { addAttemptCommands } from './attempts.ts';
import { addBackupCommands } from './backups.ts';
import { addBranchCommands } from './branches.ts';
import { addBudgetCommands } from './budgets.ts';
import { addCommentCommands } from './comments.ts';
import { addComputerCommands } from './computers.ts';
import { addConfigCommands } from './config.ts';
import { addDependencyCommands } from './dependencies.ts';
import { addDeviceCommands } from './devices.ts';
import { addDiffCommands } from './diff.ts';
import { addDigestCommand } from './digest.ts';
import { addEvidenceCommands } from './evidence.ts';
import { addExportCommand } from './export.ts';
import { addFolderCommands } from './folders.ts';
import { addHistoryCommands } from './history.ts';
import { addHookCommands } from './hooks.ts';
import { addImportsCommand } from './imports.ts';
import { addMcpCommand } from './mcp.ts';
import { addMemoryCommands } from './memory.ts';
import { addMergeCommands } from './merge.ts';
import { addOutsideCommands } from './outside.ts';
import { addOwnerCommands } from './owner.ts';
import { addProjectCommands } from './projects.ts';
import { addPromptCommands } from './prompts.ts';
import { addPullRequestCommands } from './pull-requests.ts';
import { addQueueCommands } from './queue.ts';
import { addRequestCommands } from './requests.ts';
import { addRewindCommands } from './rewind.ts';
import { addRuleCommands } from './rules.ts';
import { addRunCommandSettings } from './run-command-settings.ts';
import { addRunCommands } from './runs.ts';
import { addScheduleCommands } from './schedules.ts';
import { addSearchCommand } from './search.ts';
import { addReviewCommand } from './second-opinion.ts';
import { addServiceCommands } from './service.ts';
import { addSessionCommands } from './sessions.ts';
import { addStorageCommands } from './storage.ts';
import { addTaskCommands } from './tasks.ts';
import { addTelegramCommands } from './telegram.ts';
import { addTopCommand } from './top.ts';
import { addTrackerCommands } from './trackers.ts';
import { addTrashCommands } from './trash.ts';
import { addTryCommand } from './try.ts';
import { addVoiceCommands } from './voice.ts';

/** Every command of `crystalctl`, under its heading in `--help`. List a new file's function in one of these groups. */
const GROUPS = {
  Crystal: [addOwnerCommands, addServiceCommands, addConfigCommands, addTopCommand],
  Projects: [addProjectCommands],
  Sessions: [
    addPromptCommands,
    addAttachCommand,
    addSessionCommands,
    addQueueCommands,
    addDependencyCommands,
    addRewindCommands,
  ],
  'Folders and attempts': [addFolderCommands, addAttemptCommands],
  'Plans and the backlog': [addTaskCommands, addTrackerCommands],
  Schedules: [addScheduleCommands],
  'Answering an agent': [addRequestCommands, addRuleCommands],
  Agents: [addAgentCommands],
  Budgets: [addBudgetCommands],
  'Run commands': [addRunCommandSettings, addRunCommands],
  'History and search': [addDigestCommand, addHistoryCommands, addSearchCommand, addExportCommand],
  'Reviewing and merging': [
    addEvidenceCommands,
    addDiffCommands,
    addReviewCommand,
    addCommentCommands,
    addTryCommand,
    addBranchCommands,
    addMergeCommands,
  ],
  'GitHub and GitLab': [addPullRequestCommands],
  'Memory and MCP': [addMemoryCommands, addMcpCommand],
  'Outside sessions': [addHookCommands, addOutsideCommands],
  Phones: [addDeviceCommands],
  'Telegram and voice': [addTelegramCommands, addVoiceCommands],
  'Backups and storage': [addBackupCommands, addStorageCommands, addTrashCommands, addImportsCommand],
  'Other computers': [addComputerCommands],
};

/** Stops once the command named `wanted` is there, since adding them all takes as long as a quick one runs. */
export function addCommands(program: Command, context: Context, wanted?: string): void {
  for (const [heading, group] of Object.entries(GROUPS)) {
    program.commandsGroup(`${heading}:`);
    for (const add of group) {
      add(program, context);
      if (program.commands.some((command) => command.name() === wanted)) return;
    }
  }
}
