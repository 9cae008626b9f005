import { succeeds } from './tools.ts';

const RAISE_LOOPBACK = ['sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'];
const AS_ROOT = ['unshare', '--net', ...RAISE_LOOPBACK];
/** The user stays who they are, and gives up the namespace's privileges once loopback is up. */
const AS_USER = [
  ...['unshare', '--net', '--map-current-user', '--keep-caps', ...RAISE_LOOPBACK],
  ...['setpriv', '--ambient-caps=-all', '--inh-caps=-all'],
];

/** Puts a command in a network namespace with only loopback, because the real agents may try their makers' servers. */
export async function offline(command: string[]): Promise<string[]> {
  const prefix = process.getuid?.() === 0 ? AS_ROOT : AS_USER;
  if (process.platform === 'linux' && (await succeeds([...prefix, 'true']))) return [...prefix, ...command];
  console.log('No network namespace can be made here, so these tests run with the network in reach.');
  return command;
}
