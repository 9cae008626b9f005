import { isDeepStrictEqual } from 'node:util';
import type { Input, Method, Topic } from '../../shared/api/index.ts';
import { AppError } from '../../shared/errors.ts';
import type { Api } from '../base/rpc/handlers.ts';
import { callSchemas } from '../base/rpc/schemas.ts';
import type { Admit } from '../base/rpc/serve.ts';
import { defaults } from '../base/settings/keys.ts';
import type { OwnHandlers } from '../integrations/index.ts';

interface Rule<Given> {
  /** The only fields that a device may give. Any other must have its default, so a new field is closed too. */
  fields?: (keyof Given)[];
  /** Throws if the input goes beyond a device's rights. */
  check?(input: Given, api: Api): Promise<void>;
}

const refusal = (what: string): AppError =>
  new AppError('not_on_device', `A paired device cannot ${what}. Do that on the computer.`);

const anyInput = {};
const asUser = { sessionId: null, signal: new AbortController().signal };

/** A commit may be any in the repository, and so is not the session's own work. */
const OWN_SCOPES = ['all', 'uncommitted', 'unseen', 'unapproved', 'turns'];
/** Each of these answers holds for one call or one turn. Either answer to `setup` stands for the whole project. */
const ANSWERABLE = ['approval', 'host', 'plan', 'question'];

/**
 * All that a paired device may ask of Crystal: to read, answer, prompt, review and land. A call that is not listed is
 * refused. List one only if it opens no terminal, changes no setting or rule, and reads no file outside a session.
 */
const CALLS: { [M in Method]?: Rule<Input<M>> } = {
  'agents.list': anyInput,
  'attachments.add': anyInput,
  'attachments.read': anyInput,
  'budgets.list': anyInput,
  'changes.file': anyInput,
  'changes.firstFiles': anyInput,
  'changes.image': anyInput,
  'changes.list': {
    async check({ scope }) {
      if (scope && !OWN_SCOPES.includes(scope.kind)) throw refusal("read more than a session's own changes");
    },
  },
  'changes.markSeen': anyInput,
  'changes.markViewed': anyInput,
  'comments.add': anyInput,
  'comments.decide': anyInput,
  'comments.list': anyInput,
  'comments.remove': anyInput,
  'comments.removeReply': anyInput,
  'comments.reply': anyInput,
  'comments.send': anyInput,
  'comments.write': anyInput,
  'dependencies.startNow': anyInput,
  'evidence.approve': anyInput,
  'evidence.cancel': anyInput,
  'evidence.check': anyInput,
  'evidence.fix': anyInput,
  'evidence.output': anyInput,
  'evidence.refresh': anyInput,
  'evidence.withdrawApproval': anyInput,
  'machine.usage': anyInput,
  // Only through the queue, which never skips the check.
  'merging.land': { fields: ['sessionIds', 'strategy', 'message', 'archive', 'fixes'] },
  'merging.output': anyInput,
  'merging.plan': anyInput,
  'merging.remove': anyInput,
  'merging.resolve': anyInput,
  'merging.retry': anyInput,
  'merging.sendBack': anyInput,
  'overview.dismiss': anyInput,
  'owner.status': anyInput,
  'secondOpinion.cancel': anyInput,
  'secondOpinion.request': { fields: ['sessionId', 'agent'] },
  'secondOpinion.verdict': anyInput,
  'sessions.answer': {
    fields: ['id', 'requestId', 'answer'],
    async check({ id, requestId }, api) {
      // The oldest request could be another by the time that the answer reaches it.
      if (requestId === undefined) throw refusal('answer without naming the request');
      const { requests } = await api.topics.session.state({ id });
      const request = requests.find((each) => each.id === requestId);
      if (request && !ANSWERABLE.includes(request.ask.kind)) throw refusal("decide on a repository's set-up");
    },
  },
  'sessions.archive': { fields: ['id'] },
  'sessions.changeAgent': { fields: ['id', 'agent'] },
  // So it gets a new branch, and its project's permission mode and budget.
  'sessions.create': { fields: ['projectId', 'prompt', 'agent'] },
  'sessions.editQueued': anyInput,
  'sessions.endCommand': anyInput,
  'sessions.markViewed': anyInput,
  'sessions.queuedText': anyInput,
  'sessions.restore': anyInput,
  'sessions.resume': anyInput,
  'sessions.retry': anyInput,
  'sessions.schedule': anyInput,
  'sessions.send': { fields: ['id', 'prompt', 'steer'] },
  'sessions.steer': anyInput,
  'sessions.stop': anyInput,
  'sessions.withdraw': anyInput,
  'system.info': anyInput,
  'tasks.approve': {
    fields: ['sessionId', 'id', 'title', 'tasks', 'start', 'permissionMode'],
    async check({ sessionId, id, tasks, permissionMode }, api) {
      const proposal = await api.calls.tasks.proposal({ sessionId }, asUser);
      if (proposal?.id !== id) throw new AppError('no_proposal', 'That proposal was already answered or replaced.');
      if (permissionMode && permissionMode !== proposal.permissionMode) throw refusal('choose a permission mode');
      // The proposer's mode could be looser than another project's own.
      const proposed = new Set(proposal.tasks.flatMap(({ projectIds }) => projectIds));
      if (tasks.some(({ projectIds }) => projectIds.some((each) => !proposed.has(each))))
        throw refusal('move a task to another project');
    },
  },
  'tasks.dismiss': anyInput,
  'tasks.handOver': { fields: ['sessionId', 'requestId', 'agent', 'plan'] },
  'tasks.proposal': anyInput,
  'tasks.start': anyInput,
  'thisDevice.get': anyInput,
  'thisDevice.setPush': anyInput,
  'thisDevice.unpair': anyInput,
  'transcript.item': anyInput,
  'transcript.page': anyInput,
  'turns.summaries': anyInput,
};

const TOPICS: Topic[] = [
  'availability',
  'comments',
  'conflicts',
  'evidence',
  'mergeQueue',
  'secondOpinion',
  'session',
  'settings',
  'watching',
  'workspace',
  'worktree',
];

const RULES = new Map<string, Rule<Record<string, unknown>>>([
  ...(Object.entries(CALLS) as [string, Rule<Record<string, unknown>>][]),
  ...TOPICS.map((topic) => [topic, anyInput] as const),
]);

function checkFields(name: string, input: Record<string, unknown>, fields: string[]): void {
  const listed = Object.fromEntries(Object.entries(input).filter(([field]) => fields.includes(field)));
  const plain = callSchemas.get(name)?.input.parse(listed) as Record<string, unknown>;
  const extra = Object.keys(input).find((field) => !(field in listed || isDeepStrictEqual(input[field], plain[field])));
  if (extra) throw refusal(`choose "${extra}"`);
}

/** The API as one device has it, and the guard that holds it to the list above. */
export function apiForDevice(whole: Api, { thisDevice, watching }: OwnHandlers): { api: Api; admit: Admit } {
  // The stores that the phone shares with the window need settings. The user's own hold variables and paths.
  const settings = { listen: () => () => {}, state: async () => defaults };
  const api: Api = { calls: { ...whole.calls, thisDevice }, topics: { ...whole.topics, watching, settings } };
  async function admit(name: string, given: object): Promise<object> {
    const input = given as Record<string, unknown>;
    const rule = RULES.get(name);
    if (!rule) throw refusal(`do that (${name})`);
    if (rule.fields) checkFields(name, input, rule.fields);
    await rule.check?.(input, api);
    return input;
  }
  return { api, admit };
}
