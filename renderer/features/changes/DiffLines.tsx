import { clsx } from 'clsx';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { ColouredLine, useTokens } from '../../ui/code/highlight.tsx';
import type { Token } from '../../ui/code/highlight.worker.ts';
import type { DiffLine } from './patch.ts';

export const lineHeight = 20;
const linesPerBlock = 100;
const longestLine = 5000;

function Line({ line, tokens }: { line: DiffLine; tokens: Token[] | undefined }): ReactNode {
  const { sign, text, unterminated } = line;
  const number = line.after ?? line.before;
  const Text = ({ '+': 'ins', '-': 'del', ' ': 'span' } as const)[sign];
  return (
    <div className={clsx('flex pr-3', sign === '+' && 'bg-added', sign === '-' && 'bg-removed')}>
      <span className={clsx('flex-none select-none pr-3 text-right text-dim', number !== null && 'min-w-11')}>
        {number}
      </span>
      <span className="w-3.5 flex-none select-none">{sign}</span>
      <Text className="verbatim min-w-0 flex-1 pl-[4ch] -indent-[4ch] no-underline">
        <ColouredLine text={text.slice(0, longestLine)} tokens={tokens} />
        {text.length > longestLine && (
          <span className="text-dim"> … {(text.length - longestLine).toLocaleString('en')} more characters</span>
        )}
        {unterminated && <span className="select-none font-sans text-dim text-small"> (no newline at the end)</span>}
      </Text>
    </div>
  );
}

/** Has its lines in the page only while it is near the view, so that a file of any length is cheap. */
function Block({
  lines,
  tokens,
  first,
}: {
  lines: DiffLine[];
  tokens: (Token[] | undefined)[];
  first: boolean;
}): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  /** Null while its lines are shown. */
  const [height, setHeight] = useState(first ? null : lines.length * lineHeight);
  useEffect(() => {
    if (first || !element.current) return;
    const observer = new IntersectionObserver(
      (entries) => {
        for (const entry of entries) setHeight(entry.isIntersecting ? null : entry.boundingClientRect.height);
      },
      { root: element.current.closest('[tabindex]'), rootMargin: '1500px' },
    );
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [first]);

  return (
    <div ref={element} style={{ height: height ?? undefined }}>
      {/* biome-ignore lint/suspicious/noArrayIndexKey: a line's place is its identity */}
      {height === null && lines.map((line, index) => <Line key={index} line={line} tokens={tokens[index]} />)}
    </div>
  );
}

const sideWithout = (lines: DiffLine[], sign: DiffLine['sign']): string =>
  lines.flatMap((line) => (line.sign === sign ? [] : line.text)).join('\n');

/** The old and the new text are coloured apart, because mixed they are not valid code. */
export function DiffLines({ lines, language }: { lines: DiffLine[]; language: string }): ReactNode {
  const [oldText, newText] = useMemo(() => [sideWithout(lines, '+'), sideWithout(lines, '-')], [lines]);
  const oldTokens = useTokens(oldText, language);
  const newTokens = useTokens(newText, language);

  let oldAt = 0;
  let newAt = 0;
  const tokens = lines.map(({ sign }) => {
    const old = sign === '+' ? undefined : oldTokens?.[oldAt++];
    return sign === '-' ? old : newTokens?.[newAt++];
  });
  const starts = Array.from({ length: Math.ceil(lines.length / linesPerBlock) }, (_, block) => block * linesPerBlock);

  return (
    <div className="font-mono text-code [tab-size:4]">
      {starts.map((start) => (
        <Block
          key={start}
          first={start === 0}
          lines={lines.slice(start, start + linesPerBlock)}
          tokens={tokens.slice(start, start + linesPerBlock)}
        />
      ))}
    </div>
  );
}
