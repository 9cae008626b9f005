import { Info } from 'lucide-react';
import { memo, type ReactNode, use } from 'react';
import { Boundary } from '../../ui/Boundary.tsx';
import { Output } from '../../ui/code/Output.tsx';
import { Markdown } from '../../ui/Markdown.tsx';
import { Notice } from '../../ui/Notice.tsx';
import { SaveMessage } from '../memory/SaveMessage.tsx';
import type { Rewinding } from '../rewind/useRewind.tsx';
import { useSessionState } from '../sessions/open-session.ts';
import { RemedyButtons } from '../sessions/RemedyButtons.tsx';
import { CallRow, LookupsRow } from './CallRow.tsx';
import { Disclosure, FoundRowsContext } from './Disclosure.tsx';
import { Answered, TodoList, UserPrompt } from './messages.tsx';
import type { Call, ItemOf, Row } from './rows.ts';
import { Rewound, TurnFooter } from './TurnFooter.tsx';
import { Whole } from './Whole.tsx';

/** What rows need to know of the transcript around them. */
export interface Surroundings {
  /** The ids of the newest to-do list and the newest error or warning, when the end is loaded. */
  newestTodos: string | undefined;
  newestProblem: string | undefined;
  onChanges(turn: number): void;
  rewinding: Rewinding;
}

interface RowProps {
  row: Row;
  around: Surroundings;
}

function Problem({ item, newest }: { item: ItemOf<'error' | 'warning'>; newest: boolean }): ReactNode {
  const current = useSessionState(({ turnCount }) => item.turn === null || item.turn === turnCount);
  return (
    <div className="my-1.5">
      <Notice
        tone={item.kind}
        detail={item.detail}
        actions={<RemedyButtons remedy={item.remedy} latest={newest && current} />}
      >
        {item.text}
      </Notice>
    </div>
  );
}

function ItemRow({ row: { id, item }, around }: RowProps & { row: { kind: 'item' } }): ReactNode {
  switch (item.kind) {
    case 'user':
      return <UserPrompt item={item} />;
    case 'assistant':
      return (
        <div className="group/message relative py-1.5">
          <Whole item={item}>{({ text }) => <Markdown text={text} />}</Whole>
          <SaveMessage item={item} />
        </div>
      );
    case 'thinking':
      return (
        <Disclosure id={id} summary="Thought">
          <Whole item={item}>{({ text }) => <p className="verbatim text-dim text-tool">{text}</p>}</Whole>
        </Disclosure>
      );
    case 'answered':
      return <Answered item={item} />;
    case 'notice':
      return (
        <p className="verbatim flex gap-2 py-0.75 text-dim text-tool">
          <Info className="mt-0.75" />
          {item.text}
        </p>
      );
    case 'warning':
    case 'error':
      return <Problem item={item} newest={id === around.newestProblem} />;
    case 'turn-end':
      return <TurnFooter turn={item.summary} onChanges={around.onChanges} rewinding={around.rewinding} />;
    case 'rewound':
      return <Rewound text={item.text} onUndo={() => around.rewinding.undo(item.rewindId)} />;
    case 'unreadable':
      return (
        <Disclosure id={id} summary="A message that Crystal cannot read">
          <Whole item={item}>{({ text }) => <Output text={text} />}</Whole>
        </Disclosure>
      );
  }
}

function Content({ row, around }: RowProps): ReactNode {
  switch (row.kind) {
    case 'item':
      return <ItemRow row={row} around={around} />;
    case 'call':
      return (
        <CallRow call={row.call}>
          {row.call.children.map((child) => (
            <TranscriptRow key={child.id} row={child} around={around} />
          ))}
        </CallRow>
      );
    case 'lookups':
      return <LookupsRow id={row.id} calls={row.calls} />;
    case 'todos':
      return <TodoList id={row.id} todos={row.todos} newest={row.id === around.newestTodos} />;
    case 'script':
      return (
        <Disclosure id={row.id} initially summary="Build script">
          <Output tail text={row.text} className="max-h-40!" />
        </Disclosure>
      );
  }
}

const isSameCall = (a: Call, b: Call | undefined): boolean =>
  a.item === b?.item &&
  a.result === b.result &&
  a.answer === b.answer &&
  a.children.length === b.children.length &&
  a.children.every((child, at) => looksTheSame(child, b.children[at]));

/** Rows are built anew with each output. Those that use their surroundings are few, and are always drawn again. */
function looksTheSame(a: Row, b: Row | undefined): boolean {
  if (a.kind === 'call' && b?.kind === 'call') return isSameCall(a.call, b.call);
  if (a.kind === 'lookups' && b?.kind === 'lookups')
    return a.calls.length === b.calls.length && a.calls.every((call, at) => isSameCall(call, b.calls[at]));
  if (a.kind !== 'item' || b?.kind !== 'item') return false;
  return a.item === b.item && !['warning', 'error', 'turn-end', 'rewound'].includes(a.item.kind);
}

export const TranscriptRow = memo(FoundOrNot, (before, now) => looksTheSame(before.row, now.row));

function FoundOrNot(props: RowProps): ReactNode {
  const found = use(FoundRowsContext).at(-1) === props.row.id;
  return (
    <div data-found={found || undefined}>
      <Boundary what="This message">
        <Content {...props} />
      </Boundary>
    </div>
  );
}
