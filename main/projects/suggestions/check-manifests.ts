import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import { AppError, messageOf } from '../../../shared/errors.ts';
import { headline } from '../../base/lib/text.ts';
import type { ProjectFiles } from './project-files.ts';

const PARSERS: Record<string, (text: string) => unknown> = {
  'package.json': JSON.parse,
  'pnpm-workspace.yaml': async (text) => (await import('yaml')).parse(text, { logLevel: 'error' }),
  'pyproject.toml': parseToml,
};

/** Throws for a manifest that its own tool would refuse, since a proposal made without it would be wrong. */
export async function checkManifests({ read }: ProjectFiles, prefix = ''): Promise<void> {
  for (const [name, parse] of Object.entries(PARSERS)) {
    const text = await read(name);
    try {
      if (
        text.trim() &&
        !z
          .looseObject({})
          .nullable()
          .safeParse(await parse(text)).success
      )
        throw new Error('it has no keys');
    } catch (error) {
      const reason = headline(messageOf(error), 200).replace(/[.:]$/, '');
      throw new AppError(
        'manifest_unreadable',
        `No set-up is proposed, because ${prefix}${name} is not valid (${reason}).`,
      );
    }
  }
}
