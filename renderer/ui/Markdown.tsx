import { Children, memo, type ReactNode, startTransition, useEffect, useEffectEvent, useMemo, useState } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { recentCache } from '../../shared/util/recent-cache.ts';
import { CodeBlock } from './CodeBlock.tsx';
import { FileName, MentionContext, WithFileNames } from './code/FileName.tsx';
import { unescaped } from './code/mentions.ts';
import { ErrorBoundary } from './ErrorBoundary.tsx';
import { splitBlocks } from './markdown-blocks.ts';
import { isCheapToParse } from './markdown-cost.ts';
import { nextPaint } from './next-paint.ts';

const isOutside = (href: string): boolean => /^(https?:\/\/|mailto:)/i.test(href);

/** Only web and mail URLs become links. The tooltip shows the real URL, which the link's text may hide. */
function ExternalLink({ href, children }: { href: string | undefined; children: ReactNode }): ReactNode {
  if (!href || !isOutside(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const withMentions = (children: ReactNode): ReactNode =>
  Children.map(children, (child) => (typeof child === 'string' ? <WithFileNames text={child} /> : child));

/** Turns file links off inside a link, since links cannot nest. */
const Link: Components['a'] = ({ href = '', children }) => {
  const link = (
    <MentionContext value={null}>
      <ExternalLink href={href}>{children}</ExternalLink>
    </MentionContext>
  );
  return isOutside(href) ? link : <FileName text={unescaped(href)}>{link}</FileName>;
};

const components: Components = {
  a: Link,
  code: ({ children }) => (
    <FileName text={String(children)}>
      <code>{children}</code>
    </FileName>
  ),
  strong: ({ children }) => <strong>{withMentions(children)}</strong>,
  td: ({ children, style }) => <td style={style}>{withMentions(children)}</td>,
  p: ({ children }) => <p>{withMentions(children)}</p>,
  li: ({ children, className, id }) => (
    <li id={id} className={className}>
      {withMentions(children)}
    </li>
  ),
  // Images are never loaded: a prompt injection could make the agent leak data through an image's URL.
  img: ({ src, alt }) => <ExternalLink href={src}>Image: {alt || src}</ExternalLink>,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />,
  pre({ node }) {
    const code = node?.children[0];
    if (code?.type !== 'element') return null;
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
    const language = /language-([^\s,]+)/.exec(String(code.properties.className))?.[1];
    return <CodeBlock code={text.replace(/\n$/, '')} language={language?.toLowerCase() ?? null} />;
  },
};

const plugins = [remarkGfm];
/** react-markdown would drop `a.ts:12` as an unknown URL scheme. `ExternalLink` decides what becomes a link. */
const keepAddress = (address: string): string => address;

const parse = (text: string): ReactNode =>
  ReactMarkdown({ children: text, remarkPlugins: plugins, components, urlTransform: keepAddress });

const MOST_CACHED_CHARS = 250_000;
/** Rows unmount as they scroll away and when the session changes, and parsing is most of the cost of drawing them again. */
const parsed = recentCache<ReactNode>(MOST_CACHED_CHARS, (text) => text.length + 100);

/** Parsing more than this at once would hold up a frame. */
const PARSED_AT_ONCE_CHARS = 5000;
const CHARS_IN_A_FRAME = 4000;

const Block = memo(function Block({ text, growing }: { text: string; growing: boolean }): ReactNode {
  return growing ? parse(text) : (parsed.get(text) ?? parsed.set(text, parse(text)));
});

/** The number of blocks to draw. Unless `atOnce`, it grows with each frame, and is infinite once it has reached them all. */
function useDrawnCount(blocks: string[], atOnce: boolean): number {
  const [drawn, setDrawn] = useState(atOnce ? Infinity : 0);
  const drawMore = useEffectEvent((): void => {
    let next = drawn;
    for (let chars = 0; next < blocks.length && chars < CHARS_IN_A_FRAME; next++) chars += blocks[next]?.length ?? 0;
    startTransition(() => setDrawn(next < blocks.length ? next : Infinity));
  });
  useEffect(() => {
    if (drawn < Infinity) void nextPaint().then(() => drawMore());
  }, [drawn]);
  return drawn;
}

/** For text that cannot be trusted: HTML in it stays text. While it is `streaming`, only its last block is parsed again. */
export const Markdown = memo(function Markdown({
  text,
  streaming = false,
}: {
  text: string;
  streaming?: boolean;
}): ReactNode {
  const isLong = text.length > PARSED_AT_ONCE_CHARS;
  const blocks = useMemo(
    () => (isCheapToParse(text) ? (isLong || streaming ? splitBlocks(text) : [text]) : null),
    [text, isLong, streaming],
  );
  // A long text that is new is shown plain, while its blocks are parsed and laid out unseen, a few in each frame.
  const drawn = useDrawnCount(blocks ?? [], !isLong || parsed.get(blocks?.at(streaming ? -2 : -1) ?? '') !== undefined);
  const ready = drawn === Infinity;
  const plain = <div className="verbatim">{text}</div>;
  if (!blocks) return plain;
  return (
    <ErrorBoundary what="This text" fallback={plain}>
      <div aria-hidden={!ready || undefined} className={ready ? 'prose' : 'prose h-0 overflow-clip'}>
        {blocks.slice(0, drawn).map((block, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: blocks are only ever added at the end
          <Block key={at} text={block} growing={streaming && at === blocks.length - 1} />
        ))}
      </div>
      {!ready && plain}
    </ErrorBoundary>
  );
});
