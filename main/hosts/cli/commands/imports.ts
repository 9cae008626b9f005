import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { shortTime } from '../layout.ts';
import { safeText } from '../safe-text.ts';
import { describeImport } from '../startup.ts';

export function addImportsCommand(program: Command, context: Context): void {
  program
    .command('imports')
    .description('show what was imported from the earlier app named Crystal, and what was amiss')
    .action(async () => {
      const reports = (await context.call('imports.list', {})).map(({ seen, ...report }) => report);
      const texts = reports.map((report) => `${shortTime(report.at)}\n${describeImport(report)}`);
      context.output.result(reports, () => safeText(texts.join('\n\n')) || 'Nothing has been imported.');
    });
}
