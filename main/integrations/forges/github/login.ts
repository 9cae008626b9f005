import type { Check } from '../../../../shared/api/system.ts';
import { someOf } from '../../../base/lib/text.ts';
import { isBefore } from '../../../base/lib/version.ts';
import { type ProgramDeps, queryProgram } from '../client/program.ts';

const OLDEST_GH = '2.23';

/** Returns the hosts that gh is logged in to, which are the headings in `gh auth status`. That prints no token. */
export async function loginHosts(deps: ProgramDeps): Promise<string[]> {
  return (await queryProgram(deps, 'gh', ['auth', 'status']))?.match(/^[\w.-]+$/gm) ?? [];
}

/** The doctor's check of gh. It always passes, because Crystal works without gh. */
export async function checkGh(deps: ProgramDeps): Promise<Omit<Check, 'name'>> {
  const [printed, hosts] = await Promise.all([queryProgram(deps, 'gh', ['--version']), loginHosts(deps)]);
  const version = printed?.match(/^gh version (\d[\d.]*)/)?.[1];
  const passed = (detail: string): Omit<Check, 'name'> => ({ ok: true, detail });
  if (!version) return passed('None to use. It is needed only for issues and pull requests on GitHub.');
  if (isBefore(version, OLDEST_GH)) {
    return passed(`gh ${version}. For issues and pull requests, install ${OLDEST_GH} or newer.`);
  }
  if (hosts.length === 0) return passed(`gh ${version}. For issues and pull requests, run \`gh auth login\`.`);
  return passed(`gh ${version}, with a login for ${someOf(hosts)}`);
}
