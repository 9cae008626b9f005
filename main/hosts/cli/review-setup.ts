import type { SetupFile } from '../../../shared/api/setup.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { Context } from './context.ts';
import { askYesOrNo } from './questions.ts';
import { safeText } from './safe-text.ts';
import { setupText } from './setup-text.ts';

export interface ReviewOptions {
  /** The digest of the content that the user has read. */
  approve?: string;
  decline?: boolean;
}

function standing(id: number, { state, digest }: SetupFile): string {
  if (state === 'approved') return 'It is approved.';
  const why = state === 'declined' ? 'It is not used, as you chose.' : 'Nothing in it is used until you approve it.';
  return `${why} To approve exactly this: crystalctl project review ${id} --approve ${digest}`;
}

export async function reviewSetup(context: Context, ref: string | undefined, options: ReviewOptions): Promise<void> {
  const { output } = context;
  const { id, path } = await context.project(ref);
  const { file } = await context.call('projects.setup', { id });
  if (!file) throw new Refusal('no_setup_file', `There is no crystal.json in ${path}. Only the one there counts.`);

  async function answer(digest: string, approve: boolean): Promise<void> {
    const setup = await context.call('projects.answerSetup', { id, digest, approve });
    output.result(setup.file, () =>
      approve ? 'Approved crystal.json.' : 'crystal.json is not used. Crystal asks again when it changes.',
    );
  }
  if (options.decline) return answer(file.digest, false);
  if (options.approve !== undefined) return answer(options.approve, true);
  if (file.fault) throw new Refusal('setup_unreadable', `${file.fault} Correct it, or add --decline to go without it.`);

  if (file.state === 'approved' || output.json || !process.stdin.isTTY) {
    return output.result(file, () => safeText(`${setupText(file)}\n\n${standing(id, file)}`));
  }
  if (await askYesOrNo(`${setupText(file)}\n\nThese would run as you. Approve them?`)) return answer(file.digest, true);
  output.note('Nothing was changed.');
}
