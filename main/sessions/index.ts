// Sessions: their worktrees, queues, turns and transcripts. To see how a turn runs, read turn/run-turn.ts.

export type { OpenTerminal } from './agent/take-over.ts';
export { Attachments, attachmentHandlers } from './attachments/store.ts';
export { Budgets } from './budgets/budgets.ts';
export type { Meter } from './budgets/meter.ts';
export { usageSince } from './budgets/records.ts';
export {
  copyDependencies,
  type DependencyRow,
  dependenciesOf,
  listDependents,
  setDependencies,
  withFollowers,
  withPredecessors,
} from './dependencies/store.ts';
export type { AllServices, Services, SessionCalls } from './feature-services.ts';
export { createFolders, type Folders } from './folders/folders.ts';
export type { Gate } from './gates/gate.ts';
export { archiveTopicHandler } from './handlers/archived.ts';
export { budgetHandlers } from './handlers/budgets.ts';
export { ruleHandlers } from './handlers/permission-rules.ts';
export { conversationHandlers, sessionHandlers, sessionTopicHandler } from './handlers/sessions.ts';
export { workspaceTopicHandler } from './handlers/workspace.ts';
export { addMessage, firstUserMessage } from './history/conversation.ts';
export { copyHistory } from './history/copy.ts';
export { turnHandlers } from './history/handlers.ts';
export { insertOutput, lastOutputTime, type Note, readOutput, readOutputs } from './history/outputs.ts';
export { completeTurn, insertTurn, reopenTurn, type TurnWork, updateTurn } from './history/record.ts';
export { lastTurn, type StoredTurn, summaryOf, TurnStore } from './history/store.ts';
export { agentOfTab, endOfTurns, keepOnlyTurns, liveTurnIds, resumptionOf } from './history/timeline.ts';
export { endedSince, turnsByDay } from './history/totals.ts';
export { deleteSessionRows } from './lifecycle/discard.ts';
export { recover } from './lifecycle/recover.ts';
export { Sessions } from './lifecycle/sessions.ts';
export { LiveSession } from './live/live-session.ts';
export { sourceOf } from './live/session-transcript.ts';
export type { MemoryAdmission } from './machine/admission.ts';
export { type MachineFeature, startMachine } from './machine/feature.ts';
export { type ConfineDeps, confineSession, sandboxRules } from './sandbox/confine.ts';
export { SandboxedWorktrees, type ScratchContents } from './sandbox/sandboxed-worktrees.ts';
export { Runner } from './scheduler/runner.ts';
export { sendPrompt } from './scheduler/send-prompt.ts';
export { holdWithProgram, StayAwake } from './scheduler/stay-awake.ts';
export { hasReached, waitForWriters, waitUntil } from './scheduler/wait-until.ts';
export { type SchedulesFeature, startSchedules } from './schedules/feature.ts';
export { type QuitReason, Quitting } from './services/quitting.ts';
export type { ReadOnlyCopy, TurnContext } from './services/services.ts';
export { SessionEvents } from './services/session-events.ts';
export { accountOf, standingAccounts } from './store/accounts.ts';
export { ownerOf, sharedColumns, withWriterStatus } from './store/conversations.ts';
export { folderGone, noCheck, notStarted, onlyReads } from './store/errors.ts';
export {
  countSessions,
  isConversationKnown,
  lookUpSession,
  sessionOfConversation,
  sessionsAtPath,
  sessionsOfAttemptGroup,
} from './store/lookups.ts';
export { nameFor, slugFor, snapshotRefPrefix } from './store/naming.ts';
export { isSandboxed } from './store/permission-mode.ts';
export { Ports } from './store/ports.ts';
export { dropContinuation, enqueue, sessionOfPrompt } from './store/queue.ts';
export { leadOf, ledBy } from './store/repositories.ts';
export {
  awaitsGreen,
  insertSession,
  isAtWork,
  NO_ERROR,
  NO_WAIT,
  nativeIdChanges,
  type SessionChanges,
  type SessionRow,
  SessionStore,
  updateSession,
} from './store/sessions.ts';
export { holdOf, isStacked, type Layer, layersOf, openLayers, stackBases } from './store/stack.ts';
export { commitSettingsOf } from './store/view.ts';
export { addTasks, findTasks, type TaskDeps } from './tasks/add.ts';
export { taskHandlers } from './tasks/handlers.ts';
export { transcriptHandlers } from './transcript/handlers.ts';
export { bannerOf, type Facts, factsOf, fieldsOf, problemOf, textOf } from './transcript/imported/lines.ts';
export { recordedDiff } from './transcript/imported/recorded-diff.ts';
export { itemsOf, readMessage, type Source, shorten } from './transcript/items.ts';
export { PREVIEW_CHARS, previewOf, previewOfReply } from './transcript/preview.ts';
export { TranscriptWriter } from './transcript/writer.ts';
export type { InUse } from './worktree/all.ts';
export { freePath } from './worktree/allocate.ts';
export { archiveOf, ownsItsPath, unarchiveWorktree } from './worktree/archived.ts';
export { type BranchDiff, basesOf, findBranchRange, findBranchStart, readBranchDiff } from './worktree/branch-diff.ts';
export { checkoutOf, checkoutToChange, repositoryOf, repositoryToRead, requireCheckout } from './worktree/checkout.ts';
export { removeUnfinishedWorktree } from './worktree/create.ts';
export { deletedBranchRef, removeBranch, restoreBranch, takeFreeBranchName } from './worktree/deleted-branch.ts';
export { sessionVariables } from './worktree/environment.ts';
export { builtOn, finderFor, findUnmergedFiles, mergedCommits } from './worktree/merged-work.ts';
export { removeEmptySharedFolder } from './worktree/side-by-side.ts';
export {
  type ExactTree,
  exactCopiesOf,
  findHeldInBranch,
  listHeld,
  recordBases,
  writeExactTree,
} from './worktree/snapshots.ts';
export { Worktree } from './worktree/worktree.ts';
