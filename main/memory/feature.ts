import type { memoryApi, memoryTopic } from '../../shared/api/memory.ts';
import type { Handlers, TopicHandler } from '../api/handlers.ts';
import type { SessionDeps } from '../sessions/deps.ts';
import { memoryHandlers } from './handlers.ts';
import { Memory, type MemoryDeps } from './memory.ts';

export interface MemoryFeature {
  calls: Handlers<typeof memoryApi>;
  topic: TopicHandler<typeof memoryTopic>;
  close(): Promise<void>;
}

/** Start it before any turn can, so that none begins without its notes. */
export function startMemory(deps: MemoryDeps & Pick<SessionDeps, 'briefers'>): MemoryFeature {
  const memory = new Memory(deps);
  deps.briefers.push((briefing) => memory.brief(briefing));
  return {
    calls: memoryHandlers(memory),
    topic: { listen: (_, send) => memory.changed.on(() => send(null)), state: async () => null },
    close: () => memory.close(),
  };
}
