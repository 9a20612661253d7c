// Some requests can only be answered where an earlier one was. Whichever replica gets such a request hands it over to
// the one that holds what it is about, and passes the response back.

import { randomUUID } from 'node:crypto';
import { Context } from 'hono';
import type { Principal } from '../auth/principal.js';
import { HANDED_PUBLIC_URL, publicUrlOf } from '../auth/public-url.js';
import { onDisconnect } from '../http/disconnect.js';
import { problemResponse, toGatewayError } from '../http/problem.js';
import { MESSAGES_MISSED } from '../kernel/bus.js';
import { GatewayError } from '../kernel/errors.js';
import { settlesWithin } from '../kernel/timing.js';
import { stringifyJson } from '../protocol/json.js';
import type { Runtime } from '../runtime.js';
import type { Claim } from './claims.js';
import { IS_SERVING, TAKE_REQUEST, TAKE_RESPONSE } from './topics.js';

/** The caller has been checked already, and the body is written anew. */
const HEADERS_LEFT_BEHIND = ['authorization', 'cookie', 'content-length'];

export interface HandedRequest {
  readonly id: string;
  readonly claim: Claim;
  readonly principal: Principal;
  readonly url: string;
  readonly publicUrl: string;
  readonly headers: [string, string][];
  /** Absent for a GET. */
  readonly body?: string;
}

/** The first part has the head. A part with no head and no text is the last. */
export interface ResponsePart {
  readonly id: string;
  readonly head?: { status: number; headers: [string, string][]; hasBody: boolean };
  readonly text?: string;
}

export interface Holder {
  holds(claim: Claim, user: string): boolean;
  handle(c: Context, principal: Principal): Promise<Response>;
}

/** Not `unavailable`, which promises that nothing ran. */
function lost(): GatewayError {
  return new GatewayError('upstream_failed', 'The replica of the gateway that was answering this request was lost.');
}

/** A response that arrives in parts. */
class Arrival {
  readonly response: Promise<Response>;
  readonly ended: Promise<void>;
  private respond!: (response: Response) => void;
  private onEnd!: () => void;
  private body?: ReadableStreamDefaultController<Uint8Array>;
  isClaimed = false;

  constructor(private readonly maxBacklogBytes: number) {
    this.response = new Promise((resolve) => {
      this.respond = resolve;
    });
    this.ended = new Promise((resolve) => {
      this.onEnd = resolve;
    });
  }

  take({ head, text }: ResponsePart): void {
    if (head)
      this.respond(
        new Response(head.hasBody ? this.openBody() : null, {
          status: head.status,
          headers: new Headers(head.headers),
        }),
      );
    else if (text === undefined || (this.body?.desiredSize ?? 0) < 0) this.end();
    else this.body?.enqueue(Buffer.from(text));
  }

  end(): void {
    this.respond(problemResponse(lost()));
    this.body?.close();
    this.body = undefined;
    this.onEnd();
  }

  private openBody(): ReadableStream<Uint8Array> {
    const start = (controller: ReadableStreamDefaultController<Uint8Array>): void => {
      this.body = controller;
    };
    const cancel = (): void => {
      this.body = undefined;
      this.end();
    };
    return new ReadableStream({ start, cancel }, { highWaterMark: this.maxBacklogBytes, size: ({ length }) => length });
  }
}

export class Handover {
  private readonly arrivals = new Map<string, Arrival>();
  private readonly serving = new Map<string, AbortController>();
  /** The contexts of requests that were handed to this replica. They go no further. */
  private readonly taken = new Set<Context>();

  constructor(
    private readonly runtime: Runtime,
    private readonly holder: Holder,
  ) {
    const { bus } = runtime;
    bus.answer(TAKE_REQUEST, (request) => {
      if (!holder.holds(request.claim, request.principal.user)) return undefined;
      runtime.inBackground("Answering another replica's request", this.serve(request));
      return true;
    });
    bus.answer(TAKE_RESPONSE, (part) => {
      const arrival = this.arrivals.get(part.id);
      arrival?.take(part);
      return arrival && true;
    });
    bus.answer(IS_SERVING, ({ id, isWanted }) => {
      if (!isWanted) this.serving.get(id)?.abort();
      return this.serving.has(id) || undefined;
    });
    // This also follows the death of any replica.
    bus.subscribe(MESSAGES_MISSED, () => runtime.inBackground('Checking on other replicas', this.endOrphans()));
  }

  /** Resolves to undefined when this replica should answer: it holds the claim itself, or nobody does. */
  async pass(c: Context, principal: Principal, claim: Claim, json?: unknown): Promise<Response | undefined> {
    if (this.taken.has(c) || this.holder.holds(claim, principal.user)) return undefined;
    const { bus, config, inBackground } = this.runtime;
    const id = randomUUID();
    const arrival = new Arrival(2 * config.limits.resultBytes);
    this.arrivals.set(id, arrival);
    void arrival.ended.then(() => this.arrivals.delete(id));
    const body = json === undefined ? undefined : stringifyJson(json);
    const publicUrl = publicUrlOf(c, config);
    const headers = [...c.req.raw.headers].filter(([name]) => !HEADERS_LEFT_BEHIND.includes(name));
    try {
      arrival.isClaimed =
        (await bus.ask(TAKE_REQUEST, { id, claim, principal, url: c.req.url, publicUrl, headers, body })) ?? false;
    } catch {
      throw lost();
    } finally {
      if (!arrival.isClaimed) arrival.end();
    }
    if (!arrival.isClaimed) return undefined;
    onDisconnect(c, () => {
      arrival.end();
      inBackground('Passing on a disconnection', bus.ask(IS_SERVING, { id, isWanted: false }));
    });
    return arrival.response;
  }

  /** Waits for the responses that are on their way, as for running calls. */
  async drain(): Promise<void> {
    const arrivals = [...this.arrivals.values()];
    await settlesWithin(Promise.all(arrivals.map(({ ended }) => ended)), this.runtime.config.limits.drainMs);
    for (const arrival of arrivals) arrival.end();
  }

  private async serve({ id, principal, url, publicUrl, headers, body }: HandedRequest): Promise<void> {
    const gone = new AbortController();
    const send = async (part: Omit<ResponsePart, 'id'>): Promise<void> => {
      if (!(await this.runtime.bus.ask(TAKE_RESPONSE, { id, ...part }))) gone.abort();
    };
    const c = new Context(
      new Request(url, { method: body === undefined ? 'GET' : 'POST', headers, body, signal: gone.signal }),
    );
    c.set(HANDED_PUBLIC_URL, publicUrl);
    this.serving.set(id, gone);
    this.taken.add(c);
    try {
      const response = await this.holder
        .handle(c, principal)
        .catch((error: unknown) => problemResponse(toGatewayError(error, this.runtime.log)));
      const texts = response.body?.pipeThrough(new TextDecoderStream(), { signal: gone.signal });
      await send({ head: { status: response.status, headers: [...response.headers], hasBody: texts !== undefined } });
      for await (const text of texts ?? []) await send({ text });
      await this.runtime.bus.ask(TAKE_RESPONSE, { id });
    } catch (error) {
      if (gone.signal.aborted) return;
      gone.abort();
      throw error;
    } finally {
      this.serving.delete(id);
      this.taken.delete(c);
    }
  }

  private async endOrphans(): Promise<void> {
    for (const [id, arrival] of [...this.arrivals]) {
      if (arrival.isClaimed && !(await this.runtime.bus.ask(IS_SERVING, { id, isWanted: true }))) arrival.end();
    }
  }
}
