import { Mutex } from '../../base/lib/mutex.ts';
import { type Checkout, readCheckout } from '../../git/commands/checkout.ts';
import { FileFinder } from '../../git/snapshots/file-finder.ts';
import { commitSnapshot } from '../../git/snapshots/snapshot.ts';
import type { LiveSession } from '../live/live-session.ts';
import { snapshotRefPrefix } from '../store/naming.ts';
import { readBranchDiff } from './branch-diff.ts';
import { finishSetup, type SetupStop, type StopState, type WorktreeDeps } from './set-up.ts';
import { type ExactTree, recordBases, writeExactTree } from './snapshots.ts';

/**
 * A checkout with its lock, its set-up and its snapshots. It knows nothing of agents or prompts, so any number of
 * conversations can take turns in it. `owner` is the session whose row holds its path, branch and base.
 */
export class Worktree {
  readonly owner: LiveSession;
  /** Someone asked for the set-up to run now, without waiting for a prompt. */
  setupRequested = false;
  readonly finder = new FileFinder();
  readonly #deps: WorktreeDeps;
  readonly #lock = new Mutex();

  constructor(deps: WorktreeDeps, owner: LiveSession) {
    this.#deps = deps;
    this.owner = owner;
  }

  /** For work that moves or removes the folder, which must not set it up first. */
  withLock<Result>(task: () => Promise<Result>): Promise<Result> {
    return this.#lock.run(task);
  }

  /** Takes the lock, creates the worktree or finishes its set-up if need be, and runs `task` in it. */
  use<Result>(stop: StopState, task: (checkout: Checkout) => Promise<Result>): Promise<Result> {
    this.setupRequested = false;
    return this.withLock(async () => task(await this.finishSetup(stop)));
  }

  /** Until it is disposed of, what the worktree's sandbox asks is shown in this conversation. */
  giveTo(conversation: LiveSession): Disposable {
    const { owner } = this;
    owner.writer = conversation;
    return {
      [Symbol.dispose]() {
        owner.writer = null;
      },
    };
  }

  /** Call it with the lock held. */
  finishSetup(stop: StopState, until?: SetupStop): Promise<Checkout> {
    return finishSetup(this.#deps, this.owner, stop, until);
  }

  /** Writes the files as a git tree, for a turn to start from. Nothing refers to it until `commitSnapshot`. */
  async snapshotBeforeTurn(checkout: Checkout, signal: AbortSignal): Promise<ExactTree> {
    await recordBases(checkout, await this.owner.row());
    return writeExactTree(this.#deps, this.owner.id, checkout, { signal });
  }

  snapshotRef(name: string): string {
    return `${snapshotRefPrefix(this.owner.id)}${name}`;
  }

  /** Call after changing files between turns. Updates the totals that lists show, and the latest snapshot. */
  async refresh(before: Checkout): Promise<void> {
    const checkout = (await readCheckout(before.git)) ?? before;
    const { tree, exact } = await writeExactTree(this.#deps, this.owner.id, checkout);
    const row = await this.owner.row();
    const { totals } = await readBranchDiff(this.#deps, checkout.git, row, { head: checkout.head, to: tree });
    const last_snapshot = await commitSnapshot(checkout, tree, this.snapshotRef('latest'), exact);
    await this.owner.update({ ...totals, head_branch: checkout.branch, last_snapshot });
  }
}
