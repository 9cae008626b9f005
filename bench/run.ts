import { availableParallelism } from 'node:os';
import { buildIfStale } from '../scripts/build.ts';
import { createSandbox, type Sandbox } from '../testing/sandbox.ts';
import type { Comparison } from './compare.ts';
import { openSession } from './open-session.ts';
import { turn } from './turn.ts';

const benchmarks: Record<string, (sandbox: Sandbox) => Promise<Comparison>> = { turn, 'open-session': openSession };

function report({ title, target, measured, baseline }: Comparison): boolean {
  const ratio = measured.medianMs / baseline.medianMs;
  const met = ratio <= target;
  console.log(`\n${title}`);
  for (const { label, medianMs } of [measured, baseline])
    console.log(`  ${label.padEnd(24)}${medianMs.toFixed(0).padStart(6)} ms`);
  console.log(`  ${ratio.toFixed(2)}× against a target of at most ${target}×: ${met ? 'met' : 'MISSED'}`);
  return met;
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);
await buildIfStale();
console.log(`Medians on ${availableParallelism()} cores, Node ${process.versions.node}`);
for (const name of chosen) {
  const benchmark = benchmarks[name];
  if (!benchmark)
    throw new Error(`There is no benchmark "${name}". Choose from ${Object.keys(benchmarks).join(', ')}.`);
  const sandbox = await createSandbox();
  try {
    if (!report(await benchmark(sandbox))) process.exitCode = 1;
  } finally {
    await sandbox.dispose();
  }
}
