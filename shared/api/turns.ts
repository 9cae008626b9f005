import { z } from 'zod';
import { Line, ProjectId, SessionId, Time } from './common.ts';

/** `interrupted` means that Crystal ended during the turn; `stopped`, that the user stopped it. */
export const TurnOutcome = z.enum(['completed', 'failed', 'stopped', 'interrupted']);
export type TurnOutcome = z.infer<typeof TurnOutcome>;

export const TurnSummary = z.object({
  /** From 1. */
  number: z.int(),
  /** The start of the prompt's first line. Empty when the agent began the turn itself, after background work. */
  title: z.string(),
  /** The output that holds the prompt, for `transcript.page`. */
  outputId: z.int(),
  startedAt: Time,
  completedAt: Time.nullable(),
  outcome: TurnOutcome.nullable(),
  /** It failed at a usage limit, and a later turn goes on with it. */
  limited: z.boolean(),
  fileCount: z.int(),
  additions: z.int(),
  deletions: z.int(),
  costUsd: z.number().nullable(),
  /** Read and written by the model, where the agent says. */
  tokens: z.int().nullable(),
});
export type TurnSummary = z.infer<typeof TurnSummary>;

export const Turn = TurnSummary.extend({ prompt: z.string(), files: z.array(z.string()) });
export type Turn = z.infer<typeof Turn>;

export const PastPrompt = z.object({
  /** For `before`. */
  id: z.int(),
  projectId: ProjectId,
  sessionId: SessionId,
  sessionName: z.string(),
  archived: z.boolean(),
  turn: z.int(),
  at: Time,
  /** One line of it, around what was searched for. */
  excerpt: z.string(),
});
export type PastPrompt = z.infer<typeof PastPrompt>;

export const turnsApi = {
  /** The newest turns numbered below `before`, oldest first. */
  summaries: {
    input: z.object({ sessionId: SessionId, before: z.int().optional(), limit: z.int().min(1).max(500).default(50) }),
    output: z.array(TurnSummary),
  },
  /** Whole turns numbered above `after`, oldest first. Call again until none come. */
  list: { input: z.object({ sessionId: SessionId, after: z.int().default(0) }), output: z.array(Turn) },
  /** Every session's prompts that hold all the words of `query`, newest first. */
  prompts: {
    input: z.object({
      query: Line.default(''),
      projectId: ProjectId.optional(),
      before: z.int().optional(),
      limit: z.int().min(1).max(500).default(50),
    }),
    output: z.array(PastPrompt),
  },
  promptText: { input: z.object({ sessionId: SessionId, turn: z.int() }), output: z.string() },
} as const;
