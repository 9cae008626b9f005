import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { devNull } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { isInside } from '../../base/lib/paths.ts';
import type { Env } from '../../base/processes/environment.ts';
import { configHooks, HOOK_KEYS, hooksOff } from './config-hooks.ts';
import { GitError } from './errors.ts';
import { customFilters, FILTER_KEYS, filtersBehind } from './filters.ts';
import { verifiedGitDir } from './links.ts';
import { reachOf } from './reach.ts';

export interface Program {
  command: string;
  args: string[];
  env: Env;
}

/** Paths that a command needs beyond what the session's policy gives. */
export interface Access {
  readable: string[];
  writable: string[];
}

export interface Isolation extends Access {
  /** An empty folder, which is writable too. */
  temp: string;
  commonDir: string;
  env: Env;
  /** False if what an agent wrote may run there. */
  onlyGit: boolean;
}

/** A worktree whose files a sandboxed program can write. */
export interface SandboxedWorktree {
  root: string;
  /** The project's main checkout. */
  repository: string;
  /** Whether this branch may be moved when HEAD names it. */
  mayMove(branch: string): boolean;
  /** Returns the words that start a program with no network, no secrets, and nothing writable but what is named. */
  isolate(isolation: Isolation): Promise<string[]>;
  /** Opens the session's own sandbox. What git did in it reaches the repository when it is disposed of. */
  confine(access: Access): Promise<AsyncDisposable & { wrap(program: Program & { cwd: string }): Program }>;
}

export interface GitCommand {
  folder: string;
  args: string[];
  config: Record<string, string>;
  env: Env;
  /** No program has run in this worktree yet. */
  untouched?: boolean;
  /** The folder that git writes its trace to. */
  trace?: string;
}

export const programOf = ({ folder, args, config, env }: GitCommand): Program => ({
  command: 'git',
  args: ['-C', folder, ...Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${value}`]), ...args],
  env,
});

const behind = ([first = '', ...prefix]: string[], { command, args, env }: Program): Program => ({
  command: first,
  args: [...prefix, command, ...args],
  env,
});

/** Runs git with no guard, and returns its output. Exit code 1 counts as success. */
type RunPlainly = (folder: string, args: string[]) => Promise<string>;

const CONFIG_KEPT_MS = 1000;

/**
 * Keeps Crystal's own git from doing for a sandboxed agent what the agent may not. The agent writes the worktree's
 * scripts, attributes, links and nested repositories, and git would run or follow each of them as the user.
 */
export class GitGuard {
  readonly find: (folder: string) => Promise<SandboxedWorktree | null>;
  readonly #scratch: string;
  readonly #run: RunPlainly;
  readonly #commonDirs = new Map<string, string>();
  readonly #programs = new Map<string, Promise<string>>();

  constructor(find: GitGuard['find'], scratch: string, run: RunPlainly) {
    this.find = find;
    this.#scratch = scratch;
    this.#run = run;
  }

  /** Throws if the worktree's `.git` no longer leads to its own place in the project's repository. */
  async locate({ root, repository }: SandboxedWorktree, args: string[]): Promise<Record<'common' | 'own', string>> {
    const known = this.#commonDirs.get(repository);
    const own = known && verifiedGitDir(root, known);
    if (known && own) return { common: known, own };
    const printed = await this.#run(repository, ['rev-parse', '--path-format=absolute', '--git-common-dir']);
    const common = await realpath(printed.replace(/\n$/, ''));
    this.#commonDirs.set(repository, common);
    const found = verifiedGitDir(root, common);
    if (found) return { common, own: found };
    throw new GitError(args, `${root} is not a worktree of ${repository}, or its .git file was changed`);
  }

  /** Returns the program to start in place of `given`. Dispose of `after` once it has ended. */
  async prepare(worktree: SandboxedWorktree, given: GitCommand, after: AsyncDisposableStack): Promise<Program> {
    const { root, repository } = worktree;
    const { common, own } = await this.locate(worktree, given.args);
    const stated = reachOf(given.args);
    // A folder further down may be a repository that the agent made, with any config.
    const isNested = given.folder !== root;
    const reach = isNested && stated !== 'writes-files' ? 'unknown' : stated;
    const temporary = this.#temporaryFiles(given);

    if (reach === 'hooks') {
      if (given.trace) await mkdir(given.trace);
      const writable = [...temporary.writable, ...(given.trace ? [given.trace] : [])];
      return after.use(await worktree.confine({ ...temporary, writable })).wrap({ ...programOf(given), cwd: root });
    }
    const programs = await this.#configuredPrograms(root);
    const command = withoutWorktreePrograms(given, programs);
    if (reach === 'records') return programOf(command);
    if (reach === 'project') return programOf({ ...command, folder: repository });

    const filters = customFilters(programs);
    if (reach === 'compares' && filters.size === 0) {
      // Git LFS keeps a copy of each file that it reads, which must not go where the agent can read it.
      command.config['lfs.storage'] = join(this.#scratch, 'objects', 'lfs');
      return programOf(command);
    }

    const temp = await mkdtemp(join(this.#scratch, 'isolated-'));
    after.defer(() => rm(temp, { recursive: true, force: true }));
    command.env.TMPDIR = temp;
    if (reach === 'compares' || reach === 'unknown') command.config['lfs.storage'] = temp;
    const readable = [root, common, ...temporary.readable, ...temporary.writable];
    const readOnly = { readable, writable: [], temp, commonDir: common, env: command.env, onlyGit: false };
    if (reach === 'unknown') return behind(await worktree.isolate(readOnly), programOf(command));

    // Git may write where a filter must not, so each filter is isolated by itself.
    if (filters.size > 0) Object.assign(command.config, filtersBehind(await worktree.isolate(readOnly), filters));
    // In an untouched worktree nothing can swap a file for a link yet. Seatbelt cannot start inside itself.
    if (given.untouched || (filters.size > 0 && process.platform === 'darwin')) return programOf(command);
    const written = reach === 'writes-files' ? [root, own, join(common, 'lfs')] : [common];
    const writable = [...written, ...temporary.writable];
    return behind(await worktree.isolate({ ...readOnly, writable, onlyGit: true }), programOf(command));
  }

  /** The temporary files that the command names. Each has a folder to itself, so no other is shown with it. */
  #temporaryFiles({ config, env }: GitCommand): Access {
    const isTemporary = (path: string | undefined): path is string =>
      !!path && isAbsolute(path) && isInside(this.#scratch, path);
    return {
      readable: [config['core.excludesFile'], config['core.hooksPath']].filter(isTemporary),
      writable: [env.GIT_INDEX_FILE && dirname(env.GIT_INDEX_FILE), env.GIT_OBJECT_DIRECTORY].filter(isTemporary),
    };
  }

  /** The config's filters and hooks. Kept briefly, as a snapshot is several commands. Only the user can change them. */
  #configuredPrograms(root: string): Promise<string> {
    const known = this.#programs.get(root);
    if (known) return known;
    const reading = this.#run(root, ['config', '-z', '--get-regexp', `${FILTER_KEYS}|${HOOK_KEYS}`]);
    this.#programs.set(root, reading);
    setTimeout(() => this.#programs.delete(root), CONFIG_KEPT_MS).unref();
    return reading;
  }
}

/** Turns off the programs that git may find in the worktree. Commands that only report the config see it as it is. */
function withoutWorktreePrograms(command: GitCommand, programs: string): GitCommand {
  const { args, config, env } = command;
  const off = { 'core.hooksPath': devNull, ...hooksOff(configHooks(programs).map(({ name }) => name)) };
  const hooks = ['config', 'rev-parse'].includes(args[0] ?? '') ? null : off;
  const PATH = (env.PATH ?? '').split(delimiter).filter(isAbsolute).join(delimiter);
  return {
    ...command,
    config: { ...config, ...hooks, 'core.fsmonitor': 'false', 'submodule.recurse': 'false' },
    env: { ...env, PATH },
  };
}
