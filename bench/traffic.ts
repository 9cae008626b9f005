/** An agent's nth message, as Claude Code sends it: by turns a reply, a command and its output, of about 550 bytes. */
export function messageAt(number: number, session: string): object {
  const id = `toolu_${session}_${Math.floor(number / 3)}`;
  const envelope = { parent_tool_use_id: null, session_id: session, uuid: `${session}-${number}`.padStart(36, '0') };
  const usage = { input_tokens: 12, cache_read_input_tokens: 20_000 + number, output_tokens: 60 };
  const assistant = (block: object): object => ({
    type: 'assistant',
    message: { id: `msg_${number}`, type: 'message', role: 'assistant', model: 'scripted', content: [block], usage },
    ...envelope,
  });
  if (number % 3 === 0) {
    const text =
      `Message ${number} of ${session}. The total in \`src/cart/total.ts\` is **rounded twice**, once for each line ` +
      'and again after the tax, so an order of many cheap items comes out a cent too high. I will check the tests first.';
    return assistant({ type: 'text', text });
  }
  if (number % 3 === 1) {
    const input = { command: `npm test -- cart --seed ${number}`, description: 'Run the tests of the cart' };
    return assistant({ type: 'tool_use', id, name: 'Bash', input });
  }
  const content = Array.from({ length: 7 }, (_, at) => `ok ${at + 1} - the total of order ${number} is rounded once`);
  const result = { type: 'tool_result', tool_use_id: id, content: content.join('\n'), is_error: false };
  return { type: 'user', message: { role: 'user', content: [result] }, ...envelope };
}
