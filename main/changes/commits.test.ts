import { randomUUID } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeProgram } from '../../testing/programs.ts';
import { startQuick } from '../../testing/quick-agent.ts';
import { gitIn } from '../../testing/repositories.ts';

test('a commit by hand takes only the chosen files, obeys hooks and signing, and can be cancelled', async () => {
  const { core, repo } = await startQuick({ files: { 'old.txt': 'same\n', 'staged.txt': 'a\n' } });
  const { id: sessionId, worktreePath } = await core.run(
    `$ mv old.txt new.txt; echo 1 > '*'; echo 2 > other.txt; echo b > staged.txt; git add staged.txt`,
    { commitMode: 'disabled' },
  );
  const git = gitIn(core.sandbox, worktreePath);
  const hook = (script) => writeProgram(join(repo.path, '.git', 'hooks', 'pre-commit'), script);
  const commit = (jobId = randomUUID()) =>
    core.call('changes.commit', { sessionId, jobId, message: '# Move it', paths: ['old.txt', 'new.txt', '*'] });
  const untouched = git('status', '--short');

  hook('echo Lint failed; exit 1');
  await expect(commit()).rejects.toThrow(/Nothing was committed.*Lint failed/);

  const [started, jobId] = [join(core.sandbox.root, 'started'), randomUUID()];
  hook(`touch '${started}'; sleep 600`);
  const cancelled = expect(commit(jobId)).rejects.toMatchObject({ code: 'cancelled' });
  await expect.poll(() => existsSync(started), { timeout: 20_000 }).toBe(true);
  await core.call('jobs.cancel', { id: jobId });
  await cancelled;

  hook('true');
  repo.git('config', 'commit.gpgsign', 'true');
  repo.git('config', 'gpg.program', 'false');
  await expect(commit()).rejects.toThrow(/failed to sign/);
  expect(git('status', '--short')).toBe(untouched);

  repo.git('config', 'commit.gpgsign', 'false');
  expect(await commit()).toEqual({ commit: git('rev-parse', 'HEAD') });
  expect(git('show', '--name-status', '--format=%s')).toBe('# Move it\n\nA\t*\nR100\told.txt\tnew.txt');
  expect(git('status', '--short')).toBe('M  staged.txt\n?? other.txt');
  expect((await core.call('sessions.find', { ref: sessionId })).ahead).toBe(1);

  writeFileSync(join(git('rev-parse', '--absolute-git-dir'), 'MERGE_HEAD'), git('rev-parse', 'main'));
  await expect(commit()).rejects.toThrow('A merge is under way');
});
