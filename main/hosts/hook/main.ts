import { receiveFromStdin } from '../../hooks/receive.ts';

const [home, agent, caller] = process.argv.slice(2);
if (home && agent) receiveFromStdin(home, agent, Number(caller));
