import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import type { Input, Method, Output as Result } from '../../../shared/api/index.ts';
import type { Project } from '../../../shared/api/projects.ts';
import type { Session, SessionState } from '../../../shared/api/sessions.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { Client } from '../../../shared/rpc/client.ts';
import { connectToOwner } from '../connect.ts';
import type { Output } from './output.ts';
import { tellingStartup } from './startup.ts';

/** As when a script's variable is not set. */
function refuseEmpty(what: string, ref: string): void {
  if (ref.trim() === '') throw new Refusal('usage', `The ${what} is empty. Give its id or name.`);
}

/** What a command works with. It connects, and so starts an owner, only when it first calls. */
export class Context {
  readonly env: NodeJS.ProcessEnv;
  readonly output: Output;
  #connecting: Promise<Client> | undefined;
  #client: Client | undefined;

  constructor(env: NodeJS.ProcessEnv, output: Output) {
    this.env = env;
    this.output = output;
  }

  async client(): Promise<Client> {
    this.#connecting ??= connectToOwner(this.env, tellingStartup(this.output));
    this.#client = await this.#connecting;
    return this.#client;
  }

  async call<M extends Method>(method: M, input: Input<M>): Promise<Result<M>> {
    try {
      return await (await this.client()).call(method, input);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'disconnected')) throw error;
      throw new Refusal(error.code, 'Crystal ended during this command. "crystalctl list" shows where things stand.');
    }
  }

  /** A bare word is an id or a name before it is a folder. */
  async project(ref = '.'): Promise<Project> {
    refuseEmpty('project', ref);
    const byPath = (): Promise<Project> => this.call('projects.find', { ref: resolve(ref) });
    if (isAbsolute(ref) || /^\.\.?($|[\\/])/.test(ref)) return byPath();
    return this.call('projects.find', { ref }).catch((error: unknown) => {
      if (isUnknownProject(error) && existsSync(ref)) return byPath();
      throw error;
    });
  }

  async session(ref: string): Promise<Session> {
    refuseEmpty('session', ref);
    return this.call('sessions.find', { ref });
  }

  /** The session with its queue and open requests. */
  async sessionState(id: string): Promise<SessionState> {
    const client = await this.client();
    const { promise, resolve: state, reject: refused } = Promise.withResolvers<SessionState>();
    return promise.finally(client.subscribe('session', { id }, { state, refused, event: () => {} }));
  }

  close(): void {
    this.#client?.close();
  }
}

export const isUnknownProject = (error: unknown): boolean =>
  error instanceof Refusal && error.code === 'unknown_project';
