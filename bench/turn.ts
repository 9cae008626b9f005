import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { findProgram } from '../main/base/processes/find-program.ts';
import { connectToOwner } from '../main/hosts/client/connect.ts';
import { crystalctlIn } from '../testing/crystalctl.ts';
import { createRepository } from '../testing/repositories.ts';
import type { Sandbox } from '../testing/sandbox.ts';
import { type Comparison, type Contender, compare, median, timed } from './compare.ts';

const ROUNDS = 21;
/** What a turn may cost beyond walking the worktree twice, for its two snapshots. */
const ALLOWANCE_MS = 60;

export const filesOf = (length: number): Record<string, string> =>
  Object.fromEntries(
    Array.from({ length }, (_, at) => [`src/${Math.floor(at / 50)}/${at}.ts`, `export const n = ${at};\n`]),
  );

/** The model answers at once, so that no waiting hides Crystal's own time. */
const script = (round: number): string => `[[write turn-${round}.txt text]]`;

/** Pauses as a person does, since git treats files from the last second differently. Fails unless the turn did its work. */
async function timeTurn(folder: () => string, round: number, turn: () => Promise<unknown>): Promise<number> {
  await sleep(600);
  const time = await timed(turn);
  if (!existsSync(join(folder(), `turn-${round}.txt`))) throw new Error(`Turn ${round} did not write its file.`);
  return time;
}

/** From handing a running Claude the prompt until its result. */
async function sdkAlone(sandbox: Sandbox, cwd: string): Promise<Contender & Disposable> {
  const prompts = new PassThrough({ objectMode: true });
  const claude = query({
    prompt: prompts,
    options: {
      cwd,
      env: sandbox.env,
      pathToClaudeCodeExecutable: (await findProgram('claude', sandbox.env)) ?? 'claude',
      systemPrompt: { type: 'preset', preset: 'claude_code' },
      permissionMode: 'default',
      canUseTool: async (_name, updatedInput) => ({ behavior: 'allow', updatedInput }),
    },
  });
  async function turn(round: number): Promise<void> {
    prompts.write({ type: 'user', message: { role: 'user', content: script(round) }, parent_tool_use_id: null });
    for (let next = await claude.next(); !next.done && next.value.type !== 'result'; ) next = await claude.next();
  }
  return {
    label: 'warm Agent SDK alone',
    run: (round) =>
      timeTurn(
        () => cwd,
        round,
        () => turn(round),
      ),
    [Symbol.dispose]: () => claude.close(),
  };
}

/** From sending the prompt over the local socket until the turn is stored with its snapshots, checkpoint and diff. */
async function throughCrystal(sandbox: Sandbox, path: string): Promise<Contender & Disposable> {
  const { call, subscribe, close } = await connectToOwner(sandbox.env);
  const { project } = await call('projects.add', { path });
  const prompt = (text: string) => ({ id: randomUUID(), text });
  const { id, worktreePath } = await call('sessions.create', {
    projectId: project.id,
    prompt: prompt('Hello'),
    permissionMode: 'ignore',
  });
  await call('sessions.wait', { id });
  subscribe('session', { id }, { state: () => {}, event: () => {} });

  async function turn(round: number): Promise<void> {
    await call('sessions.send', { id, prompt: prompt(script(round)) });
    const { ahead } = await call('sessions.wait', { id });
    if (ahead !== round + 1) throw new Error(`Turn ${round} made no checkpoint.`);
  }
  return {
    label: 'Crystal',
    run: (round) =>
      timeTurn(
        () => worktreePath,
        round,
        () => turn(round),
      ),
    [Symbol.dispose]: close,
  };
}

async function overheadAmong(sandbox: Sandbox, count: number): Promise<Comparison> {
  const repository = createRepository(sandbox, { files: filesOf(count), commit: false });
  repository.git('config', 'gc.auto', '0');
  repository.commit('Start');
  repository.git('gc', '--quiet');
  using crystal = await throughCrystal(sandbox, repository.path);
  using sdk = await sdkAlone(sandbox, repository.path);
  const { measured, baseline } = await compare(ROUNDS, crystal, sdk);
  const statuses = [];
  for (let round = 0; round < ROUNDS; round++)
    statuses.push(await timed(async () => repository.git('status', '--porcelain')));
  const [agent, status] = [baseline?.value ?? 0, median(statuses)];
  return {
    title: `What Crystal adds to a turn that writes a file, among ${count.toLocaleString('en')} files`,
    unit: 'ms',
    measured: { label: `beyond the SDK's ${agent.toFixed(0)} ms`, value: measured.value - agent },
    baseline: { label: `twice git status, plus ${ALLOWANCE_MS} ms`, value: 2 * status + ALLOWANCE_MS },
    beside: { label: 'git status', value: status },
    target: { atMost: 1 },
  };
}

export async function turn(sandbox: Sandbox): Promise<Comparison[]> {
  const comparisons = [];
  for (const count of [1000, 5000, 50_000]) {
    comparisons.push(await overheadAmong(sandbox, count));
    await crystalctlIn(sandbox).json(['quit']);
  }
  return comparisons;
}
