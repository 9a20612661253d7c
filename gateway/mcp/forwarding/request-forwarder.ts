import { randomUUID } from 'node:crypto';
import { Context } from 'hono';
import type { Principal } from '../../auth/principal.js';
import { FORWARDED_PUBLIC_URL, publicUrlOf } from '../../auth/public-url.js';
import { onDisconnect } from '../../http/disconnect.js';
import { problemResponse, toGatewayError } from '../../http/problem.js';
import { MESSAGES_MISSED } from '../../kernel/bus.js';
import { settlesWithin } from '../../kernel/timing.js';
import { stringifyJson } from '../../protocol/json.js';
import type { Runtime } from '../../runtime.js';
import type { Affinity } from './affinity.js';
import { ForwardedResponse, replicaLost } from './forwarded-response.js';
import { FORWARD_REQUEST, FORWARD_RESPONSE, type ForwardedRequest, IS_SERVING, type ResponsePart } from './topics.js';

/** The caller has been authenticated already, and the body is serialised again. */
const DROPPED_HEADERS = ['authorization', 'cookie', 'content-length'];

interface LocalEndpoint {
  /** Whether this replica has what the request needs. */
  owns(affinity: Affinity, user: string): boolean;
  handle(c: Context, principal: Principal): Promise<Response>;
}

/** Forwards a request over the bus to the replica that has what it needs, and answers those forwarded to this one. */
export class RequestForwarder {
  private readonly responses = new Map<string, ForwardedResponse>();
  private readonly serving = new Map<string, AbortController>();

  constructor(
    private readonly runtime: Pick<Runtime, 'bus' | 'config' | 'inBackground' | 'log'>,
    private readonly endpoint: LocalEndpoint,
  ) {
    const { bus } = runtime;
    bus.answer(FORWARD_REQUEST, (request) => {
      if (!endpoint.owns(request.affinity, request.principal.user)) return undefined;
      runtime.inBackground("Answering another replica's request", this.serve(request));
      return true;
    });
    bus.answer(FORWARD_RESPONSE, (part) => {
      const response = this.responses.get(part.id);
      response?.handlePart(part);
      return response && true;
    });
    bus.answer(IS_SERVING, ({ id, isWanted }) => {
      if (!isWanted) this.serving.get(id)?.abort();
      return this.serving.has(id) || undefined;
    });
    // This is also published when any replica dies.
    bus.subscribe(MESSAGES_MISSED, () => runtime.inBackground('Checking on other replicas', this.endOrphans()));
  }

  /** Resolves to undefined when this replica should answer: it has what the request needs, or no replica does. */
  async forward(c: Context, principal: Principal, affinity: Affinity, json?: unknown): Promise<Response | undefined> {
    const wasForwarded = c.get(FORWARDED_PUBLIC_URL) !== undefined;
    if (wasForwarded || this.endpoint.owns(affinity, principal.user)) return undefined;
    const { bus, config, inBackground } = this.runtime;
    const id = randomUUID();
    const response = new ForwardedResponse(2 * config.limits.resultBytes);
    this.responses.set(id, response);
    void response.ended.then(() => this.responses.delete(id));
    const body = json === undefined ? undefined : stringifyJson(json);
    const headers = [...c.req.raw.headers].filter(([name]) => !DROPPED_HEADERS.includes(name));
    const request = { id, affinity, principal, url: c.req.url, publicUrl: publicUrlOf(c, config), headers, body };
    try {
      response.isClaimed = (await bus.ask(FORWARD_REQUEST, request)) ?? false;
    } catch {
      throw replicaLost();
    } finally {
      if (!response.isClaimed) response.end();
    }
    if (!response.isClaimed) return undefined;
    onDisconnect(c, () => {
      response.end();
      inBackground('Passing on a disconnection', bus.ask(IS_SERVING, { id, isWanted: false }));
    });
    return response.promise;
  }

  /** Gives the responses that are on their way as long as running calls get, and then ends them. */
  async drain(): Promise<void> {
    const responses = [...this.responses.values()];
    await settlesWithin(Promise.all(responses.map(({ ended }) => ended)), this.runtime.config.limits.drainMs);
    for (const response of responses) response.end();
  }

  private async serve({ id, principal, url, publicUrl, headers, body }: ForwardedRequest): Promise<void> {
    const controller = new AbortController();
    const { signal } = controller;
    const send = async (part: Omit<ResponsePart, 'id'>): Promise<void> => {
      if (!(await this.runtime.bus.ask(FORWARD_RESPONSE, { id, ...part }))) controller.abort();
    };
    const c = new Context(new Request(url, { method: body === undefined ? 'GET' : 'POST', headers, body, signal }));
    c.set(FORWARDED_PUBLIC_URL, publicUrl);
    this.serving.set(id, controller);
    try {
      const response = await this.endpoint
        .handle(c, principal)
        .catch((error: unknown) => problemResponse(toGatewayError(error, this.runtime.log)));
      const texts = response.body?.pipeThrough(new TextDecoderStream(), { signal });
      await send({ head: { status: response.status, headers: [...response.headers], hasBody: texts !== undefined } });
      for await (const text of texts ?? []) await send({ text });
      await this.runtime.bus.ask(FORWARD_RESPONSE, { id });
    } catch (error) {
      if (signal.aborted) return;
      controller.abort();
      throw error;
    } finally {
      this.serving.delete(id);
    }
  }

  /** Ends the responses that no replica is sending any more. */
  private async endOrphans(): Promise<void> {
    for (const [id, response] of [...this.responses]) {
      if (response.isClaimed && !(await this.runtime.bus.ask(IS_SERVING, { id, isWanted: true }))) response.end();
    }
  }
}
