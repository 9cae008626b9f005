import { appendFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeProgram } from '../programs.ts';
import { gitIn, type Repository } from '../repositories.ts';
import type { Sandbox } from '../sandbox.ts';
import { HOST, type Issue, type Pull, REPOSITORY, type State } from './state.ts';

type Git = Repository['git'];

/** A GitHub of bare repositories in the sandbox, which git reaches by their https addresses, and a stand-in gh on PATH. */
export class Hub {
  readonly #sandbox: Sandbox;
  readonly #folder: string;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
    this.#folder = join(sandbox.root, 'hub');
    mkdirSync(this.#folder);
    this.#save({ issues: [], pulls: [], logs: {}, logins: [HOST] });
    writeFileSync(join(this.#folder, 'calls'), '');
    appendFileSync(
      join(sandbox.root, 'home', '.gitconfig'),
      `[url "${this.#folder}/"]\n\tinsteadOf = https://${HOST}/\n`,
    );
    writeProgram(
      join(sandbox.root, 'bin', 'gh'),
      `NODE_COMPILE_CACHE='${this.#folder}/cache' exec node '${join(import.meta.dirname, 'gh.ts')}' '${this.#folder}' "$@"`,
    );
  }

  get state(): State {
    return JSON.parse(readFileSync(join(this.#folder, 'state.json'), 'utf8'));
  }

  /** The arguments of each call of gh so far. */
  get calls(): string[][] {
    const lines = readFileSync(join(this.#folder, 'calls'), 'utf8').split('\n').filter(Boolean);
    return lines.map((line) => JSON.parse(line));
  }

  change(changes: Partial<State>): void {
    this.#save({ ...this.state, ...changes });
  }

  changePull(number: number, changes: Partial<Pull>): void {
    this.change({ pulls: this.state.pulls.map((pull) => (pull.number === number ? { ...pull, ...changes } : pull)) });
  }

  /** Runs git in that account's copy of the repository. */
  git(owner = 'acme'): Git {
    return gitIn(this.#sandbox, join(this.#folder, owner, 'shop.git'));
  }

  /** Gives an account a copy of the repository, and the repository a remote for it unless that is null. */
  host(repository: Repository, owner = 'acme', remote: string | null = 'origin'): void {
    repository.git('clone', '--quiet', '--bare', '.', join(this.#folder, owner, 'shop.git'));
    if (remote === null) return;
    repository.git('remote', 'add', '--fetch', remote, `https://${HOST}/${owner}/shop.git`);
    if (remote === 'origin') repository.git('branch', '--quiet', '--set-upstream-to=origin/main', 'main');
  }

  /** Somebody else adds a file to a branch, which starts from main if it is new. Gives the commit. */
  commit(branch: string, file: string, owner = 'acme'): string {
    const git = this.git(owner);
    const parent = git('for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`) || git('rev-parse', 'main');
    const work = join(this.#folder, 'work');
    mkdirSync(work, { recursive: true });
    writeFileSync(join(work, file), `${file}\n`);
    git('read-tree', parent);
    git('--work-tree', work, 'add', '--', file);
    const commit = git('commit-tree', '-p', parent, '-m', `Add ${file}`, git('write-tree'));
    git('update-ref', `refs/heads/${branch}`, commit);
    return commit;
  }

  addIssue(issue: Partial<Issue> & Pick<Issue, 'number' | 'title'>): void {
    this.change({ issues: [...this.state.issues, { ...usual, ...issue }] });
  }

  /** For a branch that is there already. */
  addPull(given: Partial<Pull> & Pick<Pull, 'number' | 'title' | 'headRefName'>): void {
    const pull = { ...usual, baseRefName: 'main', headOwner: 'acme', ...given };
    this.change({ pulls: [...this.state.pulls, pull] });
    this.#keepHead(pull);
  }

  /** Squashes it onto a base that has not moved, and deletes its branch. Gives the new commit. */
  merge(number: number): string {
    const pull = this.state.pulls.find((each) => each.number === number) as Pull;
    const git = this.git();
    const oid = git('commit-tree', '-p', pull.baseRefName, '-m', pull.title, `${this.#keepHead(pull)}^{tree}`);
    git('update-ref', `refs/heads/${pull.baseRefName}`, oid);
    this.git(pull.headOwner)('update-ref', '-d', `refs/heads/${pull.headRefName}`);
    this.changePull(number, { state: 'MERGED', mergeCommit: { oid } });
    return oid;
  }

  #keepHead({ number, headOwner, headRefName }: Pull): string {
    const ref = `refs/pull/${number}/head`;
    this.git()('fetch', '--quiet', `../../${headOwner}/shop.git`, `+refs/heads/${headRefName}:${ref}`);
    return ref;
  }

  #save(state: State): void {
    // The stand-in may be reading it at this moment.
    const path = join(this.#folder, 'state.json');
    writeFileSync(`${path}.new`, JSON.stringify(state));
    renameSync(`${path}.new`, path);
  }
}

const usual = { body: '', author: { login: 'reporter' }, state: 'OPEN', comments: [] } satisfies Partial<Issue>;

/** A job of Actions, as gh lists it. With no conclusion it is still running. */
export const checkRun = (name: string, job: number, conclusion = ''): Record<string, string> => ({
  __typename: 'CheckRun',
  name,
  workflowName: 'CI',
  status: conclusion ? 'COMPLETED' : 'IN_PROGRESS',
  conclusion,
  startedAt: '2026-01-05T10:00:00Z',
  completedAt: conclusion ? '2026-01-05T10:02:00Z' : '0001-01-01T00:00:00Z',
  detailsUrl: `https://${HOST}/${REPOSITORY}/actions/runs/1/job/${job}`,
});

/** Lines as `gh run view --log-failed` prints them. */
export const failedSteps = (...lines: string[]): string =>
  lines.map((line) => `test\tRun npm test\t2026-01-05T10:01:00.1234567Z ${line}\n`).join('');
