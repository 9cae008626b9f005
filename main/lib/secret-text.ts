/** Whether a field, setting or variable of this name holds a secret. */
export const isSecretName = (name: string): boolean =>
  /((api|access|private|secret)[_-]?key|token|secret|password|authorization)$/i.test(name);

const SECRETS = new RegExp(
  [
    // Anthropic's keys, OpenAI's and those of their kind, Google's keys and tokens, GitHub's tokens.
    /\bsk-(?:ant-[\w-]+|proj-[\w-]+|[\w-]{20,})/,
    /\bAIza[\w-]{30,}|\bya29\.[\w.-]+/,
    /\b(?:gh[opsur]_|github_pat_)\w{20,}/,
    // A login in an address, and what follows a secret's name in a query, a header or an assignment.
    /(?<=:\/\/)[^\s/@"]+(?=@)/,
    /(?<=(?:[?&]key|token|TOKEN|api_key|API_KEY|SECRET|PASSWORD)=|\bBearer |\b[xX]-(?:goog-)?[aA]pi-[kK]ey: )[\w.~+/-]+/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** Replaces what has the look of a key or a password. */
export const hideSecrets = (text: string): string => text.replace(SECRETS, '[secret]');
