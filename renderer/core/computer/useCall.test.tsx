// @vitest-environment happy-dom
import { act, screen, waitFor } from '@testing-library/react';
import { expect, test } from 'vitest';
import { AppError } from '../../../shared/errors.ts';
import { renderWithCore } from '../../testing/render.tsx';
import { useCall, useRememberedCall } from './useCall.ts';

function Search({ query }) {
  const { data, latest, failure, loading, reload } = useCall('files.search', query === null ? null : { query });
  return (
    <button type="button" onClick={reload}>
      {JSON.stringify({ data, latest, failure: failure?.code, loading })}
    </button>
  );
}

/** A core whose every reply the test gives by hand, through `pending`. */
async function renderSearch(component) {
  const pending = [];
  function reply(input) {
    pending.push({ ...input, ...Promise.withResolvers() });
    return pending.at(-1).promise;
  }
  const rendered = await renderWithCore(component, { 'files.search': reply });
  const call = (index) => waitFor(() => pending[index] ?? expect.unreachable(`Call ${index} was not made.`));
  return { ...rendered, pending, call };
}
const shows = (state, at = 0) =>
  waitFor(() => expect(JSON.parse(screen.getAllByRole('button')[at].textContent)).toEqual(state));

test('a new input has no data until it is answered, and inputs that came and went are never sent', async () => {
  const { rerender, call, pending } = await renderSearch(<Search query="a" />);
  (await call(0)).resolve('A');
  await shows({ data: 'A', latest: 'A', loading: false });
  rerender(<Search query="b" />);
  const slow = await call(1);
  rerender(<Search query="c" />);
  rerender(<Search query="d" />);
  await shows({ latest: 'A', loading: true });
  slow.resolve('B');
  (await call(2)).resolve('D');
  await shows({ data: 'D', latest: 'D', loading: false });
  expect(pending.map(({ query }) => query)).toEqual(['a', 'b', 'd']);
});

test('reloads during a call show its answer as still loading, and make one more call', async () => {
  const { user, call, pending } = await renderSearch(<Search query="a" />);
  const first = await call(0);
  await user.tripleClick(screen.getByRole('button'));
  first.resolve('before');
  await shows({ data: 'before', latest: 'before', loading: true });
  (await call(1)).resolve('after');
  await shows({ data: 'after', latest: 'after', loading: false });
  expect(pending).toHaveLength(2);
});

test('a refusal replaces the data', async () => {
  const { user, call } = await renderSearch(<Search query="a" />);
  (await call(0)).resolve('A');
  await user.click(screen.getByRole('button'));
  (await call(1)).reject(new AppError('project_missing', 'It has moved.'));
  await shows({ failure: 'project_missing', loading: false });
});

test('a lost connection is no failure, and the call is made again on reconnecting', async () => {
  const { computer, call } = await renderSearch(<Search query="a" />);
  (await call(0)).reject(new AppError('disconnected', 'The connection was lost.'));
  await act(async () => computer.status.setState('disconnected'));
  await shows({ loading: true });
  act(() => computer.status.setState('connected'));
  (await call(1)).resolve('A');
  await shows({ data: 'A', latest: 'A', loading: false });
});

test("a component that mounts later does not take another's earlier answer as its data", async () => {
  const first = <Search key="first" query="a" />;
  const { rerender, call } = await renderSearch([first]);
  (await call(0)).resolve('old');
  await shows({ data: 'old', latest: 'old', loading: false });
  rerender([first, <Search key="second" query="a" />]);
  await shows({ latest: 'old', loading: true }, 1);
  (await call(1)).resolve('new');
  await shows({ data: 'new', latest: 'new', loading: false }, 1);
});

test('a null input calls nothing, even on reload', async () => {
  const { user, pending } = await renderSearch(<Search query={null} />);
  await user.click(screen.getByRole('button'));
  await shows({ loading: false });
  expect(pending).toEqual([]);
});

function Remembered({ freshMs }) {
  const data = useRememberedCall('files.search', { query: 'a' }, { freshMs: () => freshMs });
  return <button type="button">{JSON.stringify({ data })}</button>;
}

test('a remembered answer is shown at once, and is asked for again only when it is no longer fresh', async () => {
  const { rerender, call, pending } = await renderSearch(<Remembered key="first" freshMs={Infinity} />);
  (await call(0)).resolve('old');
  await shows({ data: 'old' });
  await act(async () => rerender(<Remembered key="second" freshMs={Infinity} />));
  expect(pending).toHaveLength(1);
  rerender(<Remembered key="third" freshMs={0} />);
  expect(screen.getByRole('button').textContent).toContain('old');
  (await call(1)).resolve('new');
  await shows({ data: 'new' });
});
