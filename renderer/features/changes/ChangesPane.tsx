import { X } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { VList, type VListHandle } from 'virtua';
import type { ChangedFile, Range } from '../../../shared/api/changes.ts';
import { useCall } from '../../app/client/useCall.ts';
import { usePane } from '../../app/navigation.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Empty } from '../../ui/Empty.tsx';
import { count } from '../../ui/format.ts';
import { LineCounts } from '../../ui/LineCounts.tsx';
import { type Choice, Picker } from '../../ui/Menu.tsx';
import { FailureNotice } from '../../ui/Notice.tsx';
import { Spinner } from '../../ui/Spinner.tsx';
import { useWindowFocus } from '../../ui/useWindow.ts';
import { useOpenSession, useSessionState } from '../sessions/open-session.ts';
import { FileDiff, type FileMemory } from './FileDiff.tsx';
import { FileList } from './FileList.tsx';

interface ChangesProps {
  /** Null is all turns. */
  turn: number | null;
  onTurn(turn: number | null): void;
}

const leastGap = 700;

/** Calls back when the agent may have changed files: at once, and then at most once in `leastGap`. */
function useEdits(onEdit: () => void): void {
  const { store } = useOpenSession();
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let lastAt = -leastGap;
    const fire = (): void => {
      timer = undefined;
      lastAt = performance.now();
      onEdit();
    };
    const stop = store.subscribe((now, before) => {
      if (now.edits !== before.edits) timer ??= setTimeout(fire, lastAt + leastGap - performance.now());
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [store, onEdit]);
}

function TurnPicker({ turn, onTurn }: ChangesProps): ReactNode {
  const turns = useSessionState((state) => state.turns);
  const choices: Choice<number | null>[] = [...turns.values()]
    .filter(({ number, fileCount, outcome }) => fileCount > 0 || outcome === null || number === turn)
    .sort((a, b) => b.number - a.number)
    .map(({ number, title }) => ({ value: number, label: `Turn ${number}`, description: title }));
  return (
    <Picker
      label="Turns shown"
      text={turn === null ? 'All turns' : `Turn ${turn}`}
      value={turn}
      choices={[{ value: null, label: 'All turns' }, ...choices]}
      onChange={onTurn}
    />
  );
}

function Files({ files, range }: { files: ChangedFile[]; range: Range }): ReactNode {
  const diffs = useRef<VListHandle>(null);
  const [memories] = useState(() => new Map<string, FileMemory>());
  const [current, setCurrent] = useState(0);
  // The last files may be too short to reach the top, so a chosen one stays current until that scroll is over.
  const choosing = useRef(false);

  function memoryOf(path: string): FileMemory {
    const memory = memories.get(path) ?? {};
    memories.set(path, memory);
    return memory;
  }

  function choose(index: number): void {
    choosing.current = true;
    setCurrent(index);
    diffs.current?.scrollToIndex(index);
  }

  return (
    <>
      <FileList files={files} current={Math.min(current, files.length - 1)} onChoose={choose} />
      <VList
        ref={diffs}
        role="group"
        aria-label="Diffs"
        tabIndex={0}
        className="min-h-0 flex-1"
        data={files}
        onScroll={(offset) => !choosing.current && setCurrent(diffs.current?.findItemIndex(offset + 1) ?? 0)}
        onScrollEnd={() => {
          choosing.current = false;
        }}
      >
        {(file) => <FileDiff key={file.path} file={file} range={range} memory={memoryOf(file.path)} />}
      </VList>
    </>
  );
}

export function ChangesPane({ turn, onTurn }: ChangesProps): ReactNode {
  const { id: sessionId } = useOpenSession();
  const pane = usePane('changes');
  const { data, failure, reload } = useCall('changes.list', { sessionId, turn: turn ?? undefined });
  useEdits(reload);
  useWindowFocus(reload);

  const retry = (
    <Button look="small" onClick={reload}>
      Try again
    </Button>
  );
  return (
    <aside aria-label="Changes" className="flex h-full flex-col">
      <div className="row h-11.5 flex-none border-b pr-3 pl-4">
        <h2 className="flex-1 font-semibold">Changes</h2>
        <IconButton icon={X} label="Hide changes" onClick={() => pane.setOpen(false)} />
      </div>
      <div className="row h-9 flex-none pr-4 pl-2.5 text-dim text-small">
        <TurnPicker turn={turn} onTurn={onTurn} />
        <span className="flex-1" />
        {!data && !failure && <Spinner />}
        {data && data.fileCount > 0 && (
          <>
            <span className="truncate">
              {data.files.length < data.fileCount && `${data.files.length.toLocaleString('en')} of `}
              {count(data.fileCount, 'file')}
            </span>
            <LineCounts additions={data.additions} deletions={data.deletions} />
          </>
        )}
      </div>
      <div className="px-3 empty:hidden">
        <FailureNotice failure={failure} actions={retry} />
      </div>
      {data?.range && data.files.length > 0 && <Files key={turn} files={data.files} range={data.range} />}
      {data?.files.length === 0 && (
        <Empty title={turn === null ? 'No changes yet' : 'No changes in this turn'}>
          What the agent edits appears here as it works.
        </Empty>
      )}
    </aside>
  );
}
