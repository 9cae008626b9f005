/** Until the shell mounts `Organising`. */
export function useSessionCommands(): void {}
