import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Boundary } from './Boundary.tsx';
import { CodeBlock } from './code/CodeBlock.tsx';
import { isCheapToParse } from './markdown-cost.ts';

/** Only web and mail addresses are links. The title shows where one really leads. */
function OutsideLink({ href, children }: { href: string | undefined; children: ReactNode }): ReactNode {
  if (!href || !/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const components: Components = {
  a: ({ href, children }) => <OutsideLink href={href}>{children}</OutsideLink>,
  // Loading an image would tell its server whatever the agent was led to put in the address.
  img: ({ src, alt }) => <OutsideLink href={src}>Image: {alt || src}</OutsideLink>,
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

/** For text that cannot be trusted: HTML in it stays text. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const plain = <div className="verbatim">{text}</div>;
  if (!isCheapToParse(text)) return plain;
  return (
    <Boundary what="This text" fallback={plain}>
      <div className="prose">
        <ReactMarkdown remarkPlugins={plugins} components={components}>
          {text}
        </ReactMarkdown>
      </div>
    </Boundary>
  );
});
