// Stands in for Claude Code. Its prompt is "NAME RATE SECONDS", and it sends RATE whole messages a second.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageAt } from './traffic.ts';

const say = (message: object): void => void process.stdout.write(`${JSON.stringify(message)}\n`);

for await (const line of createInterface(process.stdin)) {
  const { type, request_id, message } = JSON.parse(line);
  const response = { subtype: 'success', request_id, response: { commands: [], models: [] } };
  if (type === 'control_request') say({ type: 'control_response', response });
  if (type !== 'user') continue;
  const [session_id, rate, seconds] = message.content.at(-1).text.split(' ');
  say({ type: 'system', subtype: 'init', session_id });
  const start = performance.now();
  for (let number = 0; number < rate * seconds; number++) {
    const early = start + (number * 1000) / rate - performance.now();
    if (early > 0) await sleep(early);
    say(messageAt(number, session_id));
  }
  say({ type: 'result', subtype: 'success', is_error: false, result: 'Done.', total_cost_usd: 0, session_id });
}
