import type { ToolCall } from './conversation.ts';

type Input = Record<string, string>;

/** Codex's shell takes a patch in place of a command, and treats it as an edit. */
function patchCommand({ file_path: path, content = '' }: Input): string {
  const lines = content.replace(/\n$/, '').split('\n');
  const patch = ['*** Begin Patch', `*** Add File: ${path}`, ...lines.map((line) => `+${line}`), '*** End Patch'];
  return `apply_patch <<'PATCH'\n${patch.join('\n')}\nPATCH`;
}

/** Scripts use Claude's tools. These are the same in other agents: by Claude's name, then theirs. */
const EQUIVALENTS: Record<string, Record<string, (input: Input) => Input>> = {
  Write: {
    write_file: (input) => input,
    write: ({ file_path = '', content = '' }) => ({ filePath: file_path, content }),
    exec_command: (input) => ({ cmd: patchCommand(input) }),
  },
  Bash: {
    bash: (input) => input,
    run_shell_command: (input) => input,
    exec_command: ({ command = '' }) => ({ cmd: command }),
  },
};

/** The call as one of the tools that this agent offers. */
export function asOffered(call: ToolCall, tools: string[]): ToolCall {
  if (tools.includes(call.name)) return call;
  for (const [name, convert] of Object.entries(EQUIVALENTS[call.name] ?? {})) {
    if (tools.includes(name)) return { ...call, name, input: convert(call.input as Input) };
  }
  return { ...call, name: tools.find((name) => name.endsWith(call.name)) ?? call.name };
}
