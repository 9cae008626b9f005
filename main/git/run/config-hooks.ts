// Since git 2.54 a hook can be a command in the config, which runs whatever `core.hooksPath` says.

export const HOOK_KEYS = '^hook\\..*\\.event$';

/** Takes the output of `config -z`. A hook is listed once for each of its events. */
export const configHooks = (output: string): { name: string; event: string }[] =>
  output.split('\0').flatMap((entry) => {
    const [, name, event = ''] = entry.match(/^hook\.(.*)\.event\n(.*)$/) ?? [];
    return name === undefined ? [] : { name, event };
  });

/** Returns config that turns off the config's hooks with these names or, since git 2.55, for these events. */
export const hooksOff = (names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [`hook.${name}.enabled`, 'false']));
