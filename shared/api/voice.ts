import { z } from 'zod';
import { Done, Line, Nothing, SessionId } from './common.ts';

export const SpeechService = z.enum(['say', 'sapi', 'espeak-ng', 'browser']);
export type SpeechService = z.infer<typeof SpeechService>;

export const VoiceStatus = z.object({
  enabled: z.boolean(),
  muted: z.boolean(),
  service: SpeechService,
  /** Why nothing can be spoken, or why the last line was not. */
  problem: z.string().nullable(),
  voices: z.array(z.string()),
  /** Live sessions. One has no voice until it first speaks. */
  sessions: z.array(z.object({ id: SessionId, name: z.string(), voice: z.string().nullable() })),
});
export type VoiceStatus = z.infer<typeof VoiceStatus>;

const Spoken = z.object({ service: SpeechService, voice: z.string() });

/** With no session, the first voice. */
const Sample = z.object({ sessionId: SessionId.optional() });

export const voiceApi = {
  status: { input: Nothing, output: VoiceStatus },
  /** Speaks even when off or muted, and returns after. `tab` is the one to speak, where a browser does. */
  preview: { input: Sample.extend({ tab: Line.optional() }), output: Spoken, userOnly: true },
  /** The same line from the system's speech, as a WAV file in base64. */
  record: { input: Sample, output: Spoken.extend({ wav: z.string() }) },
  /** A tab has come to the end of a line. */
  spoken: { input: z.object({ id: Line, error: Line.nullable() }), output: Done, userOnly: true },
} as const;

export const SpeechEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('say'), id: z.string(), text: z.string(), voice: z.string() }),
  z.object({ type: z.literal('hush') }),
]);
export type SpeechEvent = z.infer<typeof SpeechEvent>;

/** A tab offers to speak with these voices, for as long as it subscribes. Each line goes to one tab. */
export const speechTopic = {
  params: z.object({ tab: Line, voices: z.array(Line).max(1000) }),
  state: z.null(),
  event: SpeechEvent,
  userOnly: true,
} as const;
