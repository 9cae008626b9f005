/** Whether a field, setting or variable of this name holds a secret. */
export const isSecretName = (name: string): boolean =>
  /((api|access|private|secret)[_-]?key|token|secret|password|authorization)$/i.test(name);

const HIDDEN = '[secret]';

const SECRETS = new RegExp(
  [
    // One that is cut short is hidden to the end.
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|$)/,
    // Anthropic's keys, OpenAI's and those of their kind, Google's keys and tokens, GitHub's tokens.
    /\bsk-(?:ant-[\w-]+|proj-[\w-]+|[\w-]{20,})/,
    /\bAIza[\w-]{30,}|\bya29\.[\w.-]+/,
    /\b(?:gh[opsur]_|github_pat_)\w{20,}/,
    // AWS, Slack, Stripe, GitLab, npm, Hugging Face, PyPI, SendGrid, a Telegram bot, and a JSON Web Token.
    /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
    /\bx(?:ox[a-z]|app)-[\w-]{10,}|(?<=hooks\.slack\.com\/services\/)[\w/]+/,
    /\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{10,}/,
    /\bglpat-[\w-]{20,}|\b(?:npm|hf)_[A-Za-z\d]{30,}|\bpypi-AgE[\w-]{30,}|\bSG\.[\w-]{20,}\.[\w-]{20,}/,
    /(?<!\d)\d{5,12}:(?:AA[\w-]{30,}|[\w-]{35}(?![\w-]))/,
    /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/,
    // A login in an address, and what follows a secret's name in a query, a header or an assignment.
    /(?<=:\/\/)[^\s/@"]+(?=@)/,
    /(?<=(?:[?&]key|token|TOKEN|api_key|API_KEY|SECRET|PASSWORD)=|\b[xX]-(?:goog-)?[aA]pi-[kK]ey: )[\w.~+/-]+/,
    // "Bearer tokens expire" is prose.
    /(?<=\bBearer )(?![a-z]{1,14}\b(?![_~+/-]|\.\w))[\w.~+/-]+|(?<=\bAuthorization: Basic )[\w+/=]+/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** As in JSON, YAML, code or a sentence. A value with no digit is more likely a name or a word. */
const NAMED =
  /((?:(?:api|access|private|secret)[ _-]?key|token|secret|passw(?:or)?d)["']?(?: {0,3}[:=] {0,3}| is )["'`]?)([\w.~+/=!@#$%^&*-]{7,}[\w+/=!@#$%^&*-])/gi;

/** Replaces what has the look of a key or a password. */
export const hideSecrets = (text: string): string =>
  text
    .replace(SECRETS, HIDDEN)
    .replace(NAMED, (whole, name: string, value: string) =>
      /\d/.test(value) && /[a-z]/i.test(value) && !/^(\$|process\.env)/.test(value) ? name + HIDDEN : whole,
    );
