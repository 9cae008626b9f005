import { isDeepStrictEqual } from 'node:util';
import type { Launch } from '../agent.ts';

/** Whether a process that was started with `before`, and now holds `nativeId`, is what `next` asks for. */
export function isSameLaunch({ resume: _was, ...before }: Launch, next: Launch, nativeId: string | null): boolean {
  const { resume, ...now } = next;
  return !resume?.at && (resume?.nativeId ?? null) === nativeId && isDeepStrictEqual(before, now);
}
