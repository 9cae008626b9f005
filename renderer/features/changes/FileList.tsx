import { clsx } from 'clsx';
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef } from 'react';
import { VList, type VListHandle } from 'virtua';
import type { ChangedFile } from '../../../shared/api/changes.ts';
import { splitPath } from '../../ui/format.ts';
import { LineCounts } from '../../ui/LineCounts.tsx';

const rowHeight = 28;
const colours = { added: 'text-ok', modified: 'text-warn', deleted: 'text-bad', renamed: 'text-accent' };

interface FileListProps {
  files: ChangedFile[];
  current: number;
  onChoose(index: number): void;
}

export function FileList({ files, current, onChoose }: FileListProps): ReactNode {
  const id = useId();
  const list = useRef<VListHandle>(null);
  useEffect(() => void list.current?.scrollToIndex(current, { align: 'nearest' }), [current]);

  function onKeyDown(event: KeyboardEvent): void {
    const next = { ArrowDown: current + 1, ArrowUp: current - 1, Home: 0, End: files.length - 1 }[event.key];
    if (next === undefined || event.altKey) return;
    event.preventDefault();
    if (files[next]) onChoose(next);
  }

  return (
    <VList
      ref={list}
      role="listbox"
      aria-label="Changed files"
      aria-activedescendant={`${id}-${current}`}
      tabIndex={0}
      className="mb-2 max-h-[30%] flex-none"
      style={{ height: files.length * rowHeight }}
      data={files}
      itemSize={rowHeight}
      keepMounted={[current]}
      onKeyDown={onKeyDown}
    >
      {({ path, status, additions, deletions }, index) => {
        const { name, folder } = splitPath(path);
        return (
          // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the list holds focus and takes the keys
          <div
            key={path}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === current}
            aria-posinset={index + 1}
            aria-setsize={files.length}
            title={path}
            className="row h-7 cursor-default px-4 hover:bg-hover/60 aria-selected:bg-hover"
            onClick={() => onChoose(index)}
          >
            <span
              role="img"
              aria-label={status}
              className={clsx('w-2.5 flex-none text-small uppercase', colours[status])}
            >
              {status[0]}
            </span>
            <span className="flex-1 truncate">
              {name} <span className="text-dim text-small">{folder}</span>
            </span>
            <span className="text-small">
              <LineCounts additions={additions} deletions={deletions} />
            </span>
          </div>
        );
      }}
    </VList>
  );
}
