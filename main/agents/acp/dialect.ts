import type { Supervisor } from '../../processes/supervisor.ts';
import type { Effect, ToolServer } from '../agent.ts';
import type { Installation, Program } from '../program/installation.ts';
import type { Call } from './calls.ts';

/** What is particular to one agent that speaks the Agent Client Protocol. */
export interface Dialect {
  id: string;
  label: string;
  program: Program;
  args: string[];
  /** The prompt that makes it shorten its context, if it has one. */
  compactPrompt?: string;
  trustedProjectFiles?: string[];
  /** Changes how it is started in that folder. */
  prepare?(supervisor: Supervisor, installation: Installation, cwd: string, tools: ToolServer): Promise<Installation>;
  /** For an agent whose calls do not hold their command as `rawInput.command`. */
  commandOf?(call: Call, cwd: string): Effect;
}
