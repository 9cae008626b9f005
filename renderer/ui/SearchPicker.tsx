import { Combobox } from '@base-ui/react/combobox';
import { ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './Button.tsx';

interface SearchPickerProps {
  label: string;
  value: string | null;
  placeholder: string;
  names: string[];
  onChange(name: string): void;
}

/** A picker for lists too long to read, such as branches. */
export function SearchPicker({ label, value, placeholder, names, onChange }: SearchPickerProps): ReactNode {
  return (
    <Combobox.Root
      items={names}
      value={value}
      limit={100}
      autoHighlight
      onValueChange={(name) => name && onChange(name)}
    >
      <Combobox.Trigger render={<Button look="quiet" aria-label={label} title={label} />}>
        <span className="max-w-48 truncate">{value ?? placeholder}</span>
        <ChevronDown />
      </Combobox.Trigger>
      <Combobox.Portal>
        <Combobox.Positioner align="start" sideOffset={4}>
          <Combobox.Popup aria-label={label} className="popup w-72 p-1">
            <Combobox.Input aria-label="Filter" placeholder="Filter" className="input mb-1" />
            <Combobox.Empty className="px-2 py-1 text-dim empty:p-0">Nothing matches.</Combobox.Empty>
            <Combobox.List className="max-h-64 overflow-y-auto">
              {(name: string) => (
                <Combobox.Item key={name} value={name} className="option">
                  <span className="truncate">{name}</span>
                </Combobox.Item>
              )}
            </Combobox.List>
          </Combobox.Popup>
        </Combobox.Positioner>
      </Combobox.Portal>
    </Combobox.Root>
  );
}
