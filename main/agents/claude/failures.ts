import { stripVTControlCharacters } from 'node:util';
import type { SDKResultMessage } from '@anthropic-ai/claude-agent-sdk';
import { messageOf, Refusal } from '../../../shared/refusal.ts';
import { describeExit, type Exit } from '../../lib/child.ts';
import { headline } from '../../lib/text.ts';
import { LOG_IN } from './installation.ts';

const sentence = (text: string): string => headline(text, 300).replace(/\.$/, '');

/** A failed turn can have the subtype `success`, so it is `is_error` and the assistant's `error` that tell. */
export function failureOf(result: SDKResultMessage, assistantError: string | null): Refusal | null {
  if (!result.is_error) return null;
  const said = result.subtype === 'success' ? result.result : (result.errors?.join('\n') ?? '');
  const cause = sentence(said) || result.subtype;
  const detail = said.trim().replace(/\.$/, '') === cause ? null : said;
  if (/No (conversation|message) found/.test(said)) {
    return new Refusal('conversation_lost', 'Claude no longer has this conversation.', { detail, remedy: 'retry' });
  }
  switch (assistantError) {
    case 'authentication_failed':
      return new Refusal(
        'agent_logged_out',
        `Claude Code is not logged in, or its key was refused. ${LOG_IN}, then retry.`,
        {
          detail: said,
          remedy: 'agent-settings',
        },
      );
    case 'rate_limit':
      return new Refusal('agent_limited', `Claude has reached a usage limit: ${cause}. Retry when it has reset.`, {
        detail,
        remedy: 'retry',
      });
    default:
      return new Refusal('model_error', `Claude could not finish: ${cause}. Retry, or choose another model.`, {
        detail,
        remedy: 'retry',
      });
  }
}

export function crashOf(exit: Exit | null, stderr: string, error: unknown): Refusal {
  const output = stripVTControlCharacters(stderr).trim();
  const lines = output.split('\n');
  const cause = sentence(lines.findLast((line) => /error/i.test(line)) ?? lines.at(-1) ?? '');
  const what = exit ? describeExit(exit) : 'could not be started';
  return new Refusal(
    'agent_crashed',
    `Claude Code ${what}${cause && `: ${cause}`}. Retry; if it happens again, check that \`claude\` runs in a terminal.`,
    { detail: output || (error ? messageOf(error) : null), remedy: 'retry' },
  );
}
