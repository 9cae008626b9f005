import { type Director, type Entry, nextSteps, type Step, say } from '../../testing/model/conversation.ts';
import { directivesOf } from '../../testing/model/directives.ts';
import { followScript, planSteps } from '../../testing/model/script.ts';
import { chapters, EPILOGUE, SETBACK } from './story.ts';

/** A prompt and all that followed it. */
interface Turn {
  prompt: string;
  entries: Entry[];
}

/** Writing the plan, and asking for its approval. */
const PLAN_CALLS = 2;

function turnsOf(history: Entry[]): Turn[] {
  const turns: Turn[] = [];
  for (const entry of history) {
    if (entry.role === 'user') turns.push({ prompt: entry.text, entries: [] });
    else turns.at(-1)?.entries.push(entry);
  }
  return turns;
}

const isScripted = ({ prompt }: Turn): boolean =>
  directivesOf(prompt).length > 0 || prompt.startsWith('<task-notification>');
const isPlanning = ({ entries }: Turn): boolean =>
  entries.some(({ role, text }) => role === 'context' && /Plan mode (is|still) active/.test(text));
const resultsOf = ({ entries }: Turn): Entry[] => entries.filter(({ role }) => role === 'result');
const ends = ({ entries }: Turn, ending: string): boolean =>
  entries.some(({ role, text }) => role === 'assistant' && text.endsWith(ending));

function tell(history: Entry[], turns: Turn[], turn: Turn): Step[] {
  const chapter = chapters.find(({ ending }) => !turns.some((earlier) => ends(earlier, ending)));
  if (!chapter) return [say(EPILOGUE)];
  if (resultsOf(turn).at(-1)?.failed) return [say(SETBACK)];
  if (isPlanning(turn) && resultsOf(turn).length < PLAN_CALLS) {
    return nextSteps(planSteps(chapter.plan, history), turn.entries);
  }

  // A chapter that was stopped, or met a denial, goes on from the last step that worked.
  const begun = turns.findLastIndex((earlier) => chapters.some(({ ending }) => ends(earlier, ending))) + 1;
  const done = turns
    .slice(begun)
    .filter((earlier) => !isScripted(earlier))
    .flatMap((earlier) => resultsOf(earlier).slice(isPlanning(earlier) ? PLAN_CALLS : 0))
    .filter(({ failed }) => !failed);
  return nextSteps([...chapter.steps, say(chapter.ending)], done);
}

const wordByWord = (step: Step, pause: number): Step =>
  'chunks' in step ? { ...step, pause, chunks: step.chunks.flatMap((chunk) => chunk.split(/(?<= )/)) } : step;

/** Answers each plain prompt with the story's next chapter, `pause` milliseconds a word, and follows directives. */
export const storyteller =
  (pause: number): Director =>
  (history) => {
    const turns = turnsOf(history);
    const turn = turns.at(-1);
    if (!turn || isScripted(turn)) return followScript(history);
    return tell(history, turns, turn).map((step) => wordByWord(step, pause));
  };
