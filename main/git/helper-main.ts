// The process behind `GitHelper`. It must stay small, so it imports nothing but what runs a job.
import type { FromHelper, ToHelper } from './helper.ts';
import { runJob } from './job.ts';

const running = new Map<number, AbortController>();
const tell = (message: FromHelper): void => void process.send?.(message, () => {});

process.on('message', async (message: ToHelper) => {
  const { id } = message;
  if ('cancel' in message) return running.get(id)?.abort();
  const stop = new AbortController();
  running.set(id, stop);
  const result = await runJob(message.job, { signal: stop.signal, onProgress: (progress) => tell({ id, progress }) });
  running.delete(id);
  tell({ id, result });
});
process.on('disconnect', () => process.exit());
tell('ready');
