import { z } from 'zod';
import { limits } from '../limits.ts';
import { Done, Failure, Line, Nothing } from './common.ts';

const ComputerName = z
  .string()
  .trim()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,39}$/u,
    'must be up to 40 letters, digits, spaces, dots, dashes or underscores',
  );

/** ssh puts the host and the user into other commands, so neither may look like an option or mean anything to a shell. */
export const SshTarget = z
  .string()
  .trim()
  .max(300)
  .regex(/^(?!(.*[@/[])?-)[\w.+:@%/[\]-]+$/, 'must be a host of your SSH config, user@host, or ssh://user@host:port');

export const OtherComputer = z.object({
  name: z.string(),
  target: z.string(),
  /** What stands in for `crystalctl` there. */
  command: z.string().nullable(),
  online: z.boolean(),
  /** Of the Crystal there, while it is online. */
  version: z.string().nullable(),
  /** Why it is not online. Null during the first try. */
  problem: Failure.nullable(),
});
export type OtherComputer = z.infer<typeof OtherComputer>;

const ByName = z.object({ name: Line });
const Port = z.int().min(1).max(65_535);

/** Another computer takes whatever comes over SSH as the user's, so nothing inside a session may reach one. */
export const computersApi = {
  /** With `check`, those that are not online are tried now, and waited for briefly. */
  list: { input: z.object({ check: z.boolean().default(false) }), output: z.array(OtherComputer) },
  /** Refused, with the reason, unless its Crystal answers. */
  add: {
    input: z.object({
      name: ComputerName,
      target: SshTarget,
      command: Line.trim().min(1, 'must not be empty').regex(/^.*$/, 'must be one line').optional(),
    }),
    output: OtherComputer,
    userOnly: true,
  },
  /** Nothing on that computer changes. */
  remove: { input: ByName, output: z.object({ name: z.string() }), userOnly: true },
  /** Tries now, unless it is online. Refused with the reason if that fails. */
  connect: { input: ByName, output: OtherComputer, userOnly: true },
  /** Any other call, made there. Refused with `disconnected` while it is not online. */
  call: { input: ByName.extend({ method: Line, input: z.unknown() }), output: z.unknown(), userOnly: true },
  /** Gives a port of this computer's loopback that leads to `port` of that one's, for as long as Crystal runs. */
  forward: { input: ByName.extend({ port: Port }), output: z.object({ port: Port }), userOnly: true },
} as const;

export const computersTopic = {
  params: Nothing,
  state: z.array(OtherComputer),
  event: z.array(OtherComputer),
} as const;

/** Any other topic, followed there. `refused` is the last event, and has the code `disconnected` when the link is lost. */
export const relayedTopic = {
  params: ByName.extend({ topic: Line, params: z.unknown() }),
  state: z.null(),
  event: z.discriminatedUnion('type', [
    z.object({ type: z.enum(['state', 'event']), value: z.unknown() }),
    z.object({ type: z.literal('refused'), failure: Failure }),
  ]),
  userOnly: true,
} as const;

const ByTunnel = z.object({ id: z.uuid() });
/** In base64. Null is the end. */
const Bytes = z
  .string()
  .max(2 * limits.tunnelChunkBytes)
  .nullable();

/** The far end of a forwarded port: one TCP connection to this computer's loopback, which ends with its caller. */
export const tunnelsApi = {
  open: { input: z.object({ port: Port }), output: ByTunnel, userOnly: true },
  /** Waits until there is something. */
  read: { input: ByTunnel, output: Bytes, userOnly: true },
  /** Waits until the server has taken it. */
  write: { input: ByTunnel.extend({ bytes: Bytes }), output: Done, userOnly: true },
  close: { input: ByTunnel, output: Done, userOnly: true },
} as const;
