import { z } from 'zod';
import { Nothing, SessionId } from './common.ts';

export const Notification = z.object({
  id: z.string(),
  title: z.string(),
  body: z.string(),
  /** What a click opens. Null, for one about several sessions, is the overview. */
  sessionId: SessionId.nullable(),
  sound: z.boolean(),
  /** The other computer that it comes from. */
  computer: z.string().optional(),
});
export type Notification = z.infer<typeof Notification>;

/** Where a click on the system's notification leads. */
const Clicked = Notification.pick({ sessionId: true, computer: true });
export type Clicked = z.infer<typeof Clicked>;

/** `badge` counts the sessions that need the user, and `elsewhere` those of them that are on other computers. */
const Badge = z.object({ badge: z.int(), elsewhere: z.int().optional() });

export const NotificationEvent = z.discriminatedUnion('type', [
  /** For the page to show, because the host cannot. */
  z.object({ type: z.literal('show'), notification: Notification }),
  /** Its sessions have been seen or answered. */
  z.object({ type: z.literal('withdraw'), id: z.string() }),
  Badge.extend({ type: z.literal('badge') }),
  Clicked.extend({ type: z.literal('clicked') }),
]);
export type NotificationEvent = z.infer<typeof NotificationEvent>;

export const notificationsTopic = {
  params: Nothing,
  /** `clicked` is a click that came while there was no window. */
  state: Badge.extend({ clicked: Clicked.nullable() }),
  event: NotificationEvent,
} as const;

/** Says, for as long as the subscription lasts, that the user is looking at this session. It carries nothing back. */
export const watchingTopic = { params: z.object({ id: SessionId }), state: z.null(), event: z.never() } as const;
