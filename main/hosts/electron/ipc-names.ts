/** Page to main, once a load, with the port that carries the contract. */
export const connectIpc = 'crystal:connect';
/** Main to page, with a `MenuCommand`. */
export const commandIpc = 'crystal:command';
/** Main to page, with the id of the session that a link names. */
export const linkIpc = 'crystal:link';
