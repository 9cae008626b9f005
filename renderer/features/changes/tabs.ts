import { useUiState } from '../../app/client/computer.ts';
import { usePane } from '../../app/navigation.ts';
import { chooseScope } from './actions.ts';
import { useReview } from './state.ts';

export type Tab = 'changes' | 'commits' | 'memory' | 'editor';

export const useTab = (): [Tab, (tab: Tab) => void] =>
  useUiState<Tab>(`session.${useReview().sessionId}.review.tab`, 'changes');

/** Opens the pane, on one of its tabs. */
export function useShowTab(): (tab: Tab) => void {
  const pane = usePane('changes');
  const [, setTab] = useTab();
  return (tab) => {
    setTab(tab);
    pane.setOpen(true);
  };
}

export function useShowTurn(): (turn: number) => void {
  const review = useReview();
  const showTab = useShowTab();
  return (turn) => {
    chooseScope(review, { kind: 'turns', first: turn, last: turn });
    showTab('changes');
  };
}
