import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { EffortLevel, Options, SDKUserMessage } from '@anthropic-ai/claude-agent-sdk';
import type { AgentListener, AgentProcess, AgentPrompt, Launch } from '../agent.ts';
import { connect } from './connect.ts';
import { crashOf } from './failures.ts';
import { Follower } from './follower.ts';
import { type ClaudeDeps, findInstallation } from './installation.ts';
import { askThrough } from './permissions.ts';

const EXIT_WITHIN_MS = 1000;

function optionsFor({ cwd, env, model, effort, instructions, resume }: Launch): Options & { cwd: string } {
  return {
    cwd,
    env: { ...env, CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: '1', CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' },
    model: model ?? undefined,
    effort: (effort ?? undefined) as EffortLevel | undefined,
    // By id, never "the latest here": the user may have run Claude in this folder by hand since.
    resume: resume?.nativeId,
    ...(resume?.at && { resumeSessionAt: resume.at, forkSession: true }),
    // Claude reuses a conversation's first system prompt, which keeps its cache warm, unless told not to.
    systemPrompt: {
      type: 'preset',
      preset: 'claude_code',
      append: instructions,
      snapshot: !resume?.instructionsChanged,
    },
    settingSources: ['user', 'project', 'local'],
    // Crystal answers for `ignore` mode itself, so that questions and plans still reach the user.
    permissionMode: 'default',
    includePartialMessages: true,
    forwardSubagentText: true,
    // Newer models send their thinking as empty blocks unless a summary is asked for.
    settings: { showThinkingSummaries: true },
  };
}

function messageFor({ text, images, background }: AgentPrompt): SDKUserMessage {
  const textBlock = (words: string | null) => (words?.trim() ? [{ type: 'text' as const, text: words }] : []);
  const imageBlocks = images.map(({ mediaType, base64 }) => ({
    type: 'image' as const,
    source: { type: 'base64' as const, media_type: mediaType, data: base64 },
  }));
  // Claude looks for slash commands and @-mentions in the last block.
  const content = [...textBlock(background), ...imageBlocks, ...textBlock(text)];
  return { type: 'user', uuid: randomUUID(), message: { role: 'user', content }, parent_tool_use_id: null };
}

export async function startClaude(deps: ClaudeDeps, launch: Launch, listener: AgentListener): Promise<AgentProcess> {
  const installation = await findInstallation(deps);
  const follower = new Follower(launch.resume);
  const canUseTool = askThrough(listener, launch.cwd, () => follower.planning);
  const connection = await connect(deps.supervisor, installation, { ...optionsFor(launch), canUseTool }, (text) =>
    listener.event({ type: 'stderr', text }),
  ).catch((error) => Promise.reject(crashOf(null, '', error)));

  async function followToTheEnd(): Promise<void> {
    let error: unknown;
    try {
      for await (const message of connection.query) {
        for (const event of follower.follow(message)) listener.event(event);
      }
    } catch (thrown) {
      error = thrown;
    }
    // Its own exit says more than the one that ending it would cause.
    await Promise.race([connection.exit, sleep(EXIT_WITHIN_MS, null, { ref: false })]);
    await connection.end();
    const exit = await connection.exit;
    listener.event({
      type: 'exited',
      code: exit?.code ?? null,
      failure: follower.failure ?? crashOf(exit, connection.stderr(), error),
    });
  }
  const over = followToTheEnd();
  // Something that it started may still hold its output open.
  void connection.exit.then(connection.end);

  return {
    pid: connection.pid,

    async fits(next) {
      const { resume: _was, ...before } = launch;
      const { resume, ...now } = next;
      if (resume?.at || !isDeepStrictEqual(before, now) || (resume?.nativeId ?? null) !== follower.nativeId)
        return false;
      return isDeepStrictEqual(installation, await findInstallation(deps));
    },

    send(prompt) {
      follower.promptSent();
      const send = (): void => connection.send(messageFor(prompt));
      if (prompt.plan === follower.planning) send();
      else connection.query.setPermissionMode(prompt.plan ? 'plan' : 'default').then(send, connection.end);
    },

    interrupt: () => void connection.query.interrupt().catch(() => {}),
    hasBackgroundWork: () => follower.backgroundTasks > 0,

    async end() {
      await connection.end();
      await over;
    },
  };
}
