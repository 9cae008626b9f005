import type { permissionsApi, Rule } from '../../shared/api/permissions.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Handlers } from '../api/handlers.ts';
import { addRule, changeRule, listRules, removeRule } from '../permissions/store.ts';
import { applyRules } from './answer.ts';
import type { Sessions } from './sessions.ts';

export function ruleHandlers(sessions: Sessions): Handlers<typeof permissionsApi> {
  const { db, projects, store } = sessions.deps;
  async function applied(rule: Rule): Promise<Rule> {
    await Promise.all(sessions.asking().map(applyRules));
    return rule;
  }
  return {
    list: ({ projectId }) => db.read((reader) => listRules(reader, projectId ?? null)),
    async add({ projectId, sessionId, ...allowance }) {
      const project = await projects.get(projectId);
      if (sessionId && (await store.get(sessionId)).project_id !== projectId) {
        throw new Refusal('invalid_input', `That session is not in ${project.name}.`);
      }
      return applied(await db.write((tx) => addRule(tx, { projectId, sessionId }, allowance)));
    },
    change: async ({ id, ...allowance }) => applied(await db.write((tx) => changeRule(tx, id, allowance))),
    remove: ({ id }) => db.write((tx) => removeRule(tx, id)).then(() => null),
  };
}
