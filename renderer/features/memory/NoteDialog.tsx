import { type FormEvent, type ReactNode, useId, useState } from 'react';
import type { Note } from '../../../shared/api/memory.ts';
import { noteTypes } from '../../../shared/memory.ts';
import { useComputer } from '../../app/client/computer.ts';
import { Button } from '../../ui/Button.tsx';
import { Dialog } from '../../ui/Dialog.tsx';
import { Field } from '../../ui/fields.tsx';
import { capitalised } from '../../ui/format.ts';
import { FailureNotice } from '../../ui/Notice.tsx';
import { toast } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/useAction.ts';

/** With no `note`, it makes one. */
export function NoteDialog({
  project,
  note,
  onClose,
}: {
  project: string;
  note: Note | null;
  onClose(): void;
}): ReactNode {
  const computer = useComputer();
  const form = useId();
  const [title, setTitle] = useState(note?.title ?? '');
  const [narrative, setNarrative] = useState(note?.narrative ?? '');
  const [type, setType] = useState(note?.type ?? noteTypes[0]);
  const { run, busy, failure } = useAction();

  function save(event: FormEvent): void {
    event.preventDefault();
    run(async () => {
      const fields = { title, narrative, type };
      if (note) await computer.call('memory.edit', { id: note.id, ...fields });
      else if (!(await computer.call('memory.save', { project, ...fields })).created)
        toast('That note is there already.');
      onClose();
    });
  }

  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" type="submit" form={form} disabled={busy || !title.trim()}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog wide title={note ? 'Edit the note' : 'New note'} onClose={onClose} actions={actions}>
      <form id={form} className="flex flex-col gap-4" onSubmit={save}>
        <Field label="Title">
          {(control) => (
            <input
              {...control}
              data-autofocus
              className="input"
              value={title}
              onChange={({ target }) => setTitle(target.value)}
            />
          )}
        </Field>
        <Field label="Text" hint="What is between <private> and </private>, and what looks like a key, is not stored.">
          {(control) => (
            <textarea
              {...control}
              className="input field-sizing-content max-h-80 min-h-28"
              value={narrative}
              onChange={({ target }) => setNarrative(target.value)}
            />
          )}
        </Field>
        <Field label="Type">
          {(control) => (
            <select
              {...control}
              className="input h-7.5 px-1.5"
              value={type}
              onChange={({ target }) => setType(target.value)}
            >
              {[...new Set([...noteTypes, note?.type ?? noteTypes[0]])].map((each) => (
                <option key={each} value={each}>
                  {capitalised(each)}
                </option>
              ))}
            </select>
          )}
        </Field>
        <FailureNotice failure={failure} />
      </form>
    </Dialog>
  );
}
