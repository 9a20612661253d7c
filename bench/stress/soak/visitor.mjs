import assert from 'node:assert/strict';
import { createParser } from 'eventsource-parser';
import { signToken } from 'toolbay';
import { Agent, fetch } from 'undici';
import { SECRET } from '../../stage.mjs';
import { foreignMarks } from './marks.mjs';

const SCOPES = ['read', 'switch', 'call', 'approve', 'publish', 'manage'];
const TOKEN_SECONDS = 60;
/** Longer than any mark, so that one which two chunks share is seen. */
const OVERLAP = 20;

/** One visit of one user, on connections of their own. Every byte that they get is searched for others' marks. */
export class Visitor {
  hasLeft = false;
  action = 'arriving';
  #dispatcher = new Agent();
  #token;

  constructor(mark, { gateway, upstreams, tally }) {
    Object.assign(this, { mark, gateway, upstreams, tally });
    this.#token = signToken({ secret: SECRET, user: mark, scopes: SCOPES, expiresIn: TOKEN_SECONDS });
  }

  fetch = async (url, init = {}) => {
    const headers = { ...Object.fromEntries(new Headers(init.headers)), authorization: `Bearer ${await this.#token}` };
    const response = await fetch(url, { ...init, headers, dispatcher: this.#dispatcher });
    const body = response.body?.pipeThrough(this.#searchFor(`${init.method ?? 'GET'} ${new URL(url).pathname}`));
    return new Response(body, { status: response.status, headers: [...response.headers] });
  };

  /** Resolves to `{ status, body }`. */
  async send(method, path, body, headers) {
    const response = await this.fetch(`${this.gateway.origin}${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    return { status: response.status, body: text && JSON.parse(text) };
  }

  /** Resolves to the body of a request that must work. */
  async api(...request) {
    const { status, body } = await this.send(...request);
    assert.ok(status < 300, `${request[0]} ${request[1]} got ${status}: ${JSON.stringify(body)}`);
    return body;
  }

  /** Resolves once the stream is open, to `{ ended }`. */
  async listen(path, init, onEvent) {
    const response = await this.fetch(`${this.gateway.origin}${path}`, init);
    assert.equal(response.status, 200, `${path} got ${response.status}`);
    const parser = createParser({ onEvent: ({ event, data }) => onEvent(event, JSON.parse(data)) });
    const write = (text) => parser.feed(text);
    const ended = response.body.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
    this.inBackground(ended);
    return { ended };
  }

  /** What fails after the user has left is no fault. */
  inBackground(work) {
    return work.catch(
      (error) =>
        this.hasLeft || this.tally.fail(`${this.mark} failed in ${this.action}: ${error.stack} ${error.cause ?? ''}`),
    );
  }

  /** Breaks every connection, with no goodbye. */
  leave() {
    this.hasLeft = true;
    return this.#dispatcher.destroy();
  }

  #searchFor(place) {
    let tail = '';
    return new TransformStream({
      transform: (chunk, next) => {
        const text = tail + Buffer.from(chunk).toString('latin1');
        const [foreign] = foreignMarks(text, this.mark);
        const at = text.indexOf(foreign);
        if (foreign)
          this.tally.fail(`${this.mark} got another's mark on ${place}: ${text.slice(Math.max(0, at - 120), at + 40)}`);
        tail = text.slice(-OVERLAP);
        next.enqueue(chunk);
      },
    });
  }
}
