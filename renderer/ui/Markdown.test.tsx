// @vitest-environment happy-dom
import { cleanup, render, screen } from '@testing-library/react';
import { afterEach, expect, test } from 'vitest';
import { MentionContext } from './code/FileName.tsx';
import { Markdown } from './Markdown.tsx';

afterEach(cleanup);

const Linker = ({ text }) => <button type="button">{text}</button>;
const rendered = (text) => render(<Markdown text={text} />).container;

test('HTML stays text', () => {
  const html = '<img src="x" onerror="alert(1)"> <script>alert(2)</script>';
  const page = rendered(`**Look:** ${html}`);
  expect(page.querySelector('strong').textContent).toBe('Look:');
  expect(page.querySelector('img, script')).toBeNull();
  expect(page.textContent).toContain(html);
});

test('only web and mail addresses become links', () => {
  const page = rendered(
    '[a](https://example.com/) [b](mailto:a@example.com) [c](javascript:alert(1)) [d](file:///etc/passwd)',
  );
  expect([...page.querySelectorAll('a')].map(({ href }) => href)).toEqual([
    'https://example.com/',
    'mailto:a@example.com',
  ]);
  expect(page.textContent).toBe('a b c d');
});

test('an image is a link, and is not loaded', () => {
  expect(rendered('![chart](https://example.com/a.png)').querySelector('img')).toBeNull();
  expect(screen.getByRole('link', { name: 'Image: chart' }).href).toBe('https://example.com/a.png');
});

test('paths in prose, code and links reach the file linker, and other words do not', () => {
  render(
    <MentionContext value={Linker}>
      <Markdown text="Fix src/a.ts and/or b.ts:12, e.g. in `c.ts` or [this](my%20file.ts)." />
    </MentionContext>,
  );
  expect(screen.getAllByRole('button').map(({ textContent }) => textContent)).toEqual([
    'src/a.ts',
    'b.ts:12',
    'c.ts',
    'my file.ts',
  ]);
});

test('text that would take long to parse is shown as it is', () => {
  const text = '*a'.repeat(5000);
  expect(rendered(text).textContent).toBe(text);
});

test('a long text is readable at once, and ends up formatted, whole and once', async () => {
  const parts = Array.from({ length: 12 }, (_, part) => `**Part ${part}** ${'of a long reply '.repeat(80)}`);
  const page = rendered(parts.join('\n\n'));
  expect(page.textContent).toContain('**Part 11**');
  await expect.poll(() => page.textContent).not.toContain('**');
  expect([...page.querySelectorAll('strong')].map(({ textContent }) => textContent)).toEqual(
    parts.map((_, part) => `Part ${part}`),
  );
  expect(page.querySelector('[aria-hidden]')).toBeNull();
});
