import { ListFilter, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useComputer } from '../../../app/client/computer.ts';
import { showDialog } from '../../../app/navigation.ts';
import { shortcutLabel } from '../../../app/shortcuts.ts';
import { Button, IconButton } from '../../../ui/Button.tsx';
import { FilterBar } from './FilterBar.tsx';
import { EMPTY_FILTER } from './filter.ts';
import { SelectionBar } from './SelectionBar.tsx';
import { SessionTree } from './SessionTree.tsx';
import { setFilter, sidebarOf, useSidebar } from './state.ts';
import { useRows } from './useRows.ts';

/** The tree, with its heading, its filter and its selection. */
export function ProjectList(): ReactNode {
  const computer = useComputer();
  const filter = useSidebar((state) => state.filter);
  const listing = useRows();
  const { rows, found } = listing;

  function toggleFilter(): void {
    setFilter(computer, filter ? null : EMPTY_FILTER);
    sidebarOf(computer).setState({ request: filter ? 'focus-tree' : 'focus-filter' });
  }

  return (
    <>
      <div className="row mt-3 mb-0.5 flex-none gap-0.5 pr-2.5 pl-4">
        <h2 className="flex-1 font-medium text-dim text-small">Projects</h2>
        <IconButton
          icon={ListFilter}
          label="Filter"
          shortcut={shortcutLabel('filter-sessions')}
          aria-expanded={filter !== null}
          className="aria-expanded:text-accent!"
          onClick={toggleFilter}
        />
        <IconButton
          icon={Plus}
          label="Add project"
          shortcut={shortcutLabel('add-project')}
          onClick={() => showDialog(computer, { kind: 'add-project' })}
        />
      </div>
      {filter && <FilterBar filter={filter} listing={listing} />}
      <div className="mb-2 min-h-0 flex-1">
        {rows.length > 0 ? (
          <SessionTree rows={rows} filtered={found !== null} />
        ) : (
          <p className="px-4 py-1 text-dim text-small">
            {found === null ? 'Repositories you add go here.' : 'No session matches. '}
            {found !== null && (
              <Button look="link" onClick={toggleFilter}>
                Clear the filter
              </Button>
            )}
          </p>
        )}
      </div>
      <SelectionBar />
    </>
  );
}
