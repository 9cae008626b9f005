import { ChevronDown, ChevronRight } from 'lucide-react';
import { Fragment, type ReactNode, useEffect, useMemo, useState } from 'react';
import type { ChangedFile, Range } from '../../../shared/api/changes.ts';
import { useCall } from '../../app/client/useCall.ts';
import { Button } from '../../ui/Button.tsx';
import { languageOf } from '../../ui/code/highlight.tsx';
import { count } from '../../ui/format.ts';
import { LineCounts } from '../../ui/LineCounts.tsx';
import { FailureNotice } from '../../ui/Notice.tsx';
import { useOpenSession } from '../sessions/open-session.ts';
import { DiffLines, lineHeight } from './DiffLines.tsx';
import { parsePatch } from './patch.ts';

/** What the user chose for a file, and how tall it was, which must outlast its scrolling out of view. */
export interface FileMemory {
  folded?: boolean;
  large?: boolean;
  height?: number;
}

interface FileDiffProps {
  file: ChangedFile;
  range: Range;
  memory: FileMemory;
}

const manyLines = 2000;

function Note({ children }: { children: ReactNode }): ReactNode {
  return <p className="row px-4 py-2.5 text-dim text-small">{children}</p>;
}

function Body({ file, range, memory }: FileDiffProps): ReactNode {
  const { id: sessionId } = useOpenSession();
  const [large, setLarge] = useState(memory.large ?? false);
  const { path, oldPath } = file;
  const changed = file.additions + file.deletions;
  const heldBack = changed > manyLines && !large;
  const { latest, failure, loading } = useCall(
    'changes.patch',
    heldBack ? null : { sessionId, range, file: { path, oldPath }, large },
  );
  const tooLarge = heldBack || (latest?.truncated && (!large || loading));
  const patch = tooLarge ? undefined : latest?.patch;
  const hunks = useMemo(() => parsePatch(patch ?? ''), [patch]);
  useEffect(() => {
    memory.large = large;
  }, [memory, large]);

  if (failure) return <FailureNotice failure={failure} />;
  if (tooLarge) {
    return (
      <Note>
        A large change of {count(changed, 'line')}.
        <Button look="link" disabled={large} onClick={() => setLarge(true)}>
          Show it
        </Button>
      </Note>
    );
  }
  if (!latest) return <div style={{ height: memory.height ?? (changed + 3) * lineHeight }} />;
  if (hunks.length === 0)
    return (
      <Note>
        {oldPath ? 'Renamed, with the same contents.' : 'No lines changed: it is empty, or only its mode differs.'}
      </Note>
    );
  return (
    <div
      ref={(element) => () => {
        memory.height = element?.offsetHeight || memory.height;
      }}
    >
      {hunks.map(({ start, heading, lines }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: hunks move as the agent edits, and should not be rebuilt for that
        <Fragment key={index}>
          {start > 1 && (
            <div className="truncate bg-raise/50 py-0.5 pr-3 pl-5 font-mono text-code text-dim">⋯ {heading}</div>
          )}
          <DiffLines lines={lines} language={languageOf(path)} />
        </Fragment>
      ))}
      {latest.truncated && <Note>The rest is too large to show. Open the file in an editor.</Note>}
    </div>
  );
}

/** Asks for its patch when it is mounted, which is when it comes near the view. */
export function FileDiff({ file, range, memory }: FileDiffProps): ReactNode {
  const [folded, setFolded] = useState(memory.folded ?? false);
  const title = file.oldPath ? `${file.oldPath} → ${file.path}` : file.path;

  function toggle(): void {
    memory.folded = !folded;
    setFolded(!folded);
  }

  return (
    <article aria-label={file.path} className={folded ? '' : 'pb-2'}>
      <button
        type="button"
        aria-expanded={!folded}
        title={title}
        className="row sticky top-0 h-8 w-full border-y bg-raise px-4 text-left"
        onClick={toggle}
      >
        {folded ? <ChevronRight className="text-dim" /> : <ChevronDown className="text-dim" />}
        <span className="flex-1 truncate">{title}</span>
        <span className="text-small">
          <LineCounts additions={file.additions} deletions={file.deletions} />
        </span>
      </button>
      {!folded &&
        (file.binary ? <Note>A binary file, {file.status}.</Note> : <Body file={file} range={range} memory={memory} />)}
    </article>
  );
}
