import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { limits } from '../../../shared/limits.ts';
import { startWithProject } from '../../../testing/core.ts';
import { Database } from '../../base/db/database.ts';
import { TranscriptWriter } from './writer.ts';

const notice = (text) => ({ kind: 'notice', text });

/** A writer on the database of a core that has quit, whose agent's reader throws on the message "boom". */
async function openWriter() {
  const { core } = await startWithProject();
  const { id } = await core.run('Hello');
  await core.quit();
  const sqlite = new Sqlite(core.home.database, { timeout: 0 });
  sqlite.exec('DELETE FROM session_outputs');
  function read(text) {
    if (text === 'boom') throw new TypeError('The reader broke.');
    return [{ entry: { kind: 'assistant', text }, parentToolId: null }];
  }
  const db = new Database(sqlite);
  const writer = new TranscriptWriter({ db, agents: { readerOf: () => ({ read }) }, log: { error: vi.fn() } });
  onTestFinished(() => writer.close().then(() => db.close()));
  const items = [];
  writer.stored.on((stored) => items.push(...stored.items));
  const to = (sessionId = id) => ({ session: { id: sessionId, agent: 'any', worktreePath: '' }, turn: null });
  return { core, sqlite, writer, items, to };
}

test('an output for a deleted session is dropped, and those around it are stored', async () => {
  const { writer, items, to } = await openWriter();
  writer.note(to(), notice('before'));
  writer.note(to('deleted'), notice('late'));
  writer.note(to(), notice('after'));
  await writer.flush();
  expect(items.map(({ text }) => text)).toEqual(['before', 'after']);
});

test('an output that cannot be stored leaves a warning with its text in its own session', async () => {
  const { writer, items, to, sqlite } = await openWriter();
  sqlite.exec(`CREATE TRIGGER refuse BEFORE INSERT ON session_outputs WHEN new.type = 'stdout'
    BEGIN SELECT raise(ABORT, 'refused'); END`);
  writer.append(to(), 'stdout', 'Built');
  await writer.flush();
  expect(items).toMatchObject([{ kind: 'warning', detail: 'refused\nBuilt' }]);
});

test('a message that makes the reader throw is kept, and shows as unreadable', async () => {
  const { writer, items, to, sqlite } = await openWriter();
  for (const text of ['boom', 'fine']) writer.append(to(), 'json', JSON.stringify(text));
  await writer.flush();
  expect(items.map(({ kind }) => kind)).toEqual(['unreadable', 'assistant']);
  expect(sqlite.prepare('SELECT data FROM session_outputs').pluck().all()).toEqual(['"boom"', '"fine"']);
});

test('outputs wait through a full disk and a lock, and none is set aside', async () => {
  const { core, writer, items, to, sqlite } = await openWriter();
  sqlite.pragma('max_page_count = 1');
  writer.append(to(), 'stdout', 'x'.repeat(2_000_000));
  writer.note(to(), notice('next'));
  await expect(writer.flush()).rejects.toMatchObject({ code: 'disk_full' });
  sqlite.pragma('max_page_count = 100000');

  const other = new Sqlite(core.home.database).exec('BEGIN IMMEDIATE');
  const flushed = writer.flush();
  setTimeout(() => other.close(), 20);
  await flushed;
  expect(items.map(({ kind }) => kind)).toEqual(['script', 'notice']);
});

test('while outputs cannot be stored, there is room for only so many, and then all are stored in order', async () => {
  const { core, writer, items, to } = await openWriter();
  const other = new Sqlite(core.home.database).exec('BEGIN IMMEDIATE');
  const texts = Array.from({ length: 1200 }, (_, at) => `note ${at}`);
  for (const text of texts) writer.note(to(), notice(text));
  await writer.room();
  writer.append(to(), 'stderr', 'x'.repeat(limits.unstoredOutputChars));
  const storedByThen = writer.room().then(() => items.map(({ text }) => text));
  setTimeout(() => other.close(), 20);
  expect(await storedByThen).toEqual(texts);
});

test('other work runs between one waiting reader and the next', async () => {
  const { writer } = await openWriter();
  const order = [];
  const read = (name) =>
    writer.room().then(() => {
      order.push(name);
      setTimeout(() => order.push('timer'));
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    });
  await Promise.all([read('first'), read('second')]);
  expect(order).toEqual(['first', 'timer', 'second']);
});

test('a turn ends while another session’s outputs are refused', async () => {
  const { core } = await startWithProject();
  const bad = await core.run('Bad');
  core.change(`CREATE TRIGGER refuse BEFORE INSERT ON session_outputs WHEN new.session_id = '${bad.id}' AND new.type = 'json'
    BEGIN SELECT raise(ABORT, 'refused'); END`);
  const ended = await Promise.all([core.followUp(bad, 'Again'), core.run('Good')]);
  expect(ended.map(({ status }) => status)).toEqual(['completed', 'completed']);
});
