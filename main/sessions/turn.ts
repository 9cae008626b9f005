import { setTimeout as sleep } from 'node:timers/promises';
import type { TurnOutcome } from '../../shared/api/turns.ts';
import { messageOf, Refusal } from '../../shared/refusal.ts';
import type { AgentPrompt, Launch } from '../agents/agent.ts';
import { storedTime } from '../db/time.ts';
import type { Checkout } from '../git/checkout.ts';
import { keepSnapshot, readFiles } from '../git/snapshot.ts';
import { countOutputsFrom, type Note } from '../transcript/outputs.ts';
import { firstSaid, retell, tellOfMove } from '../turns/conversation.ts';
import { insertMarker, type MarkerChanges, updateMarker } from '../turns/record.ts';
import type { Marker } from '../turns/store.ts';
import type { AgentLink, Ending, TurnEvent } from './agent-link.ts';
import { commitAsModeSays } from './checkpoint.ts';
import { finishTurn } from './finish-turn.ts';
import { converseInTerminal, type ShowInterface } from './hand-over.ts';
import { launchFor } from './launch.ts';
import type { Life } from './life.ts';
import { refsOf } from './own-work.ts';
import { type Prompt, takeNext } from './queue.ts';
import type { Report } from './report.ts';
import { NO_ERROR, nativeIdChanges, type SessionChanges, type SessionRow, updateSession } from './store.ts';

interface Begun {
  marker: Marker;
  /** Null when the agent began the turn itself, or was handed over. */
  prompt: Prompt | null;
}

/** In one transaction, the prompt leaves the queue and becomes a turn. Null when it was withdrawn meanwhile. */
function begin(
  report: Report,
  row: SessionRow,
  start: { startedBy: 'prompt' | 'agent' | 'hand-over'; instructionsHash: string; head: string | null; tree: string },
): Promise<Begun | null> {
  const { transcript, agents } = report.deps;
  return transcript.write((tx, note) => {
    const { startedBy } = start;
    const prompt = startedBy === 'prompt' ? takeNext(tx, row.id) : null;
    if (!prompt && startedBy === 'prompt') return null;
    const startsAfresh = startedBy !== 'agent' && row.skip_continue_next === 1;
    const marker = insertMarker(
      tx,
      { ...start, sessionId: row.id, prompt, agent: row.agent, startsAfresh },
      (outputId) => countOutputsFrom(tx, row.id, outputId),
    );
    const tookOver = `You took over in ${agents.get(row.agent).label}'s own interface.`;
    const opening: Note = startedBy === 'hand-over' ? { kind: 'notice', text: tookOver } : { kind: 'prompt' };
    const outputId = note({ ...report.destination, turn: marker }, opening);
    // The tree serves for a diff until its commit is made, should Crystal die in between.
    updateMarker(tx, marker.id, { first_output_id: outputId, start_snapshot: start.tree });
    updateSession(tx, row.id, {
      ...NO_ERROR,
      status: 'running',
      run_started_at: storedTime(),
      ...(startsAfresh && { ...nativeIdChanges(agents.get(row.agent), null), skip_continue_next: 0 }),
    });
    return { marker: { ...marker, startSnapshot: start.tree }, prompt };
  });
}

/** Stores what the agent tells of its conversation as soon as it does, so that a crash loses none of it. */
function recorder(report: Report, row: SessionRow, marker: Marker): (event: TurnEvent) => void {
  const { db, agents } = report.deps;
  let cost = 0;
  function changesFor(event: TurnEvent): [MarkerChanges, SessionChanges] {
    if (event.type === 'context') return [{}, { context_used: event.used, context_size: event.size }];
    if (event.type === 'conversation') {
      return [{ native_session_id: event.nativeId }, nativeIdChanges(agents.get(row.agent), event.nativeId)];
    }
    cost += event.costUsd;
    return [{ cost_usd: cost, conversation_cost_usd: event.conversationCostUsd }, { cost_usd: row.cost_usd + cost }];
  }
  return (event) => {
    const [ofTurn, ofSession] = changesFor(event);
    const storing = db.write((tx) => {
      updateMarker(tx, marker.id, ofTurn);
      updateSession(tx, row.id, ofSession);
    });
    report.inBackground(storing);
  };
}

async function converse(
  report: Report,
  link: AgentLink,
  { marker, prompt }: Begun,
  { row, launch, signal, show }: { row: SessionRow; launch: Launch; signal: AbortSignal; show: ShowInterface | null },
): Promise<Ending> {
  const { agents, attachments, db } = report.deps;
  const onEvent = recorder(report, row, marker);
  if (show) return converseInTerminal(report, { agent: agents.get(row.agent), launch, show, signal, onEvent });
  if (!prompt) return link.exchange({ launch, prompt, signal, onEvent });

  const images: AgentPrompt['images'] = [];
  for (const image of prompt.attachments) {
    images.push({ mediaType: image.mediaType, base64: (await attachments.read(image, row.id)).toString('base64') });
  }
  const send = async (resume: Launch['resume']): Promise<Ending> => {
    const told = await db.read((reader) => [
      tellOfMove(reader, marker, launch.cwd),
      retell(reader, marker, { resumes: resume !== null }),
    ]);
    const background = told.filter(Boolean).join('\n\n') || null;
    const { text, plan } = prompt;
    return link.exchange({
      launch: { ...launch, resume },
      prompt: { text, plan, images, background },
      signal,
      onEvent,
    });
  };
  const ending = await send(launch.resume);
  if (ending.failure?.code !== 'conversation_lost' || signal.aborted) return ending;
  report.note({
    kind: 'notice',
    text: 'The agent no longer had this conversation, so it was told what had been said.',
  });
  return send(null);
}

const asRefusal = (error: unknown): Refusal =>
  error instanceof Refusal
    ? error
    : new Refusal('unexpected', `The turn failed: ${messageOf(error)}.`, { remedy: 'retry' });

/** Starting git holds up this thread for a moment, so it waits until the prompt is well on its way. */
const KEEP_START_AFTER_MS = 250;

/** Tells of the turn, and makes its first snapshot a commit. The agent need not wait for either. */
async function announce(
  report: Report,
  marker: Marker,
  start: { checkout: Checkout; tree: string },
  over: Promise<unknown>,
): Promise<void> {
  const { db } = report.deps;
  await report.publishTurn(marker.id);
  await Promise.all([report.publishQueue(), report.publish()]);
  await Promise.race([sleep(KEEP_START_AFTER_MS), over]);
  const snapshot = await keepSnapshot(start.checkout, start.tree, `${refsOf(report.id)}${marker.id}-start`);
  await db.write((tx) => {
    updateMarker(tx, marker.id, { start_snapshot: snapshot });
    updateSession(tx, report.id, { last_snapshot: snapshot });
  });
}

/** Runs the next prompt of the queue, follows the turn that the agent has begun by itself, or with `show` hands it over. */
export async function runTurn(
  report: Report,
  link: AgentLink,
  life: Life,
  checkout: Checkout,
  show: ShowInterface | null,
): Promise<void> {
  const { db, projects } = report.deps;
  const { tree } = await readFiles(checkout, life.signal);
  const row = await report.row();
  const project = await projects.get(row.project_id);
  const { launch, instructionsHash } = await launchFor(report.deps, row, project);
  if (life.signal.aborted) return;
  const startedBy = show ? 'hand-over' : link.woke ? 'agent' : 'prompt';
  const begun = await begin(report, row, { startedBy, instructionsHash, head: checkout.head, tree });
  if (!begun) return;

  const { marker, prompt } = begun;
  const { signal } = life;
  life.enter('working');
  report.turn = marker;
  const conversing = converse(report, link, begun, { row, launch, signal, show }).catch(
    (error): Ending => ({ failure: asRefusal(error), resumePoint: null }),
  );
  await report.inBackground(announce(report, marker, { checkout, tree }, conversing));
  const { failure, resumePoint } = await conversing;

  const outcome: TurnOutcome = signal.aborted ? life.stoppedAs : failure ? 'failed' : 'completed';
  if (outcome === 'failed') life.paused = true;
  life.enter('finishing');
  report.inBackground(db.write((tx) => updateMarker(tx, marker.id, { resume_point: resumePoint })));
  // The commit mode may have changed during the turn.
  const asked = prompt?.text ?? (await db.read((reader) => firstSaid(reader, marker)));
  const now = { row: await report.row(), project, prompt: asked, signal: life.signal };
  await finishTurn(report, {
    marker,
    outcome,
    failure: outcome === 'failed' ? failure : null,
    // A hook could keep Crystal from closing.
    commit:
      outcome === 'interrupted'
        ? undefined
        : { startTree: tree, run: (files) => commitAsModeSays(report, { ...now, ...files }) },
  });
}
