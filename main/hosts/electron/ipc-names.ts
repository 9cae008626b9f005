/** Page to main, once a load, with the port that carries the contract. */
export const connectIpc = 'crystal:connect';
/** Main to page, with a `MenuCommand`. */
export const commandIpc = 'crystal:command';
