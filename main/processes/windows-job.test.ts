import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { loadKernel, putInJob } from './windows-job.ts';

function kernelThat(fails) {
  const open = new Set();
  const handle = (name, number) => () => (name === fails ? 0 : open.add(number) && number);
  return {
    open,
    createJob: handle('createJob', 4),
    openProcess: handle('openProcess', 8),
    setLimits: (_job, _kind, limits) => Number(fails !== 'setLimits' && limits.readUInt32LE(16) === 0x2000),
    assign: (job, member) => Number(fails !== 'assign' && job === 4 && member === 8),
    close: (number) => Number(open.delete(number)),
  };
}

test('only the job stays open, until the tree is ended', () => {
  const kernel = kernelThat(null);
  const end = putInJob(kernel, 7);
  expect([...kernel.open]).toEqual([4]);
  end();
  expect([...kernel.open]).toEqual([]);
});

test.each(['createJob', 'openProcess', 'setLimits', 'assign'])('nothing is left open when %s fails', (call) => {
  const kernel = kernelThat(call);
  expect([putInJob(kernel, 7), kernel.open.size]).toEqual([null, 0]);
});

test.runIf(process.platform === 'win32')(
  'on Windows, closing the job ends a process whose parent has gone',
  async () => {
    const orphan = `child_process.spawn(process.execPath, ['-e', 'setTimeout(() => {}, 6e4)'], { detached: true, stdio: 'ignore' })`;
    const parent = spawn(process.execPath, [
      '-e',
      `process.stdin.once('data', () => process.stdout.write(String(${orphan}.pid), () => process.exit()))`,
    ]);
    const end = putInJob(loadKernel(), parent.pid);
    parent.stdin.write('go');
    const [[pid]] = await Promise.all([once(parent.stdout, 'data'), once(parent, 'exit')]);
    const signal = async () => process.kill(Number(pid), 0);
    expect(await signal()).toBe(true);
    end();
    await expect.poll(() => signal().catch(({ code }) => code)).toBe('ESRCH');
  },
);
