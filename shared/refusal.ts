import type { Failure, Remedy } from './api/common.ts';

/** An expected failure. Its message names the cause and the way out, and is shown to the user as it is. */
export class Refusal extends Error {
  readonly code: string;
  /** Raw output behind the message, such as git's. */
  readonly detail: string | null;
  readonly remedy: Remedy | null;

  constructor(code: string, message: string, more: { detail?: string | null; remedy?: Remedy | null } = {}) {
    super(message);
    this.name = 'Refusal';
    this.code = code;
    this.detail = more.detail || null;
    this.remedy = more.remedy ?? null;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Errors cross every transport as plain data, because IPC drops an error's own fields. */
export function toFailure(error: unknown): Failure {
  if (error instanceof Refusal) {
    return { code: error.code, message: error.message, detail: error.detail, remedy: error.remedy };
  }
  return {
    code: 'unexpected',
    message: `Something unexpected went wrong: ${messageOf(error)}`,
    detail: null,
    remedy: null,
  };
}
