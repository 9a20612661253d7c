import { randomUUID } from 'node:crypto';
import { MESSAGES_MISSED } from '../../kernel/bus.js';
import { GatewayError, messageOf } from '../../kernel/errors.js';
import { settlesWithin } from '../../kernel/timing.js';
import type { Runtime } from '../../runtime.js';
import { STATE_LOST } from './lua-session.js';
import type { Operation, UiAnswer, UiRequest } from './requests.js';
import { HOLDS_UI, IS_SERVING_UI, TAKE_UI_REQUEST, UI_ANSWERED, type UiReply } from './topics.js';
import type { Workspaces } from './workspaces.js';

/** How often a replica that waits for an answer checks that the owner is still there. */
const CHECK_MS = 3000;

function needsWorkspace(request: UiRequest): boolean {
  return request.kind === 'theme' ? request.action === 'audit' : !['status', 'look', 'input'].includes(request.kind);
}

/** Takes a request to the replica that holds the user's workspace. The first replica that needs one holds it. */
export class RequestRouter {
  private readonly waiting = new Map<string, (reply: UiReply) => void>();
  private readonly serving = new Map<string, AbortController>();

  constructor(
    private readonly runtime: Pick<Runtime, 'bus' | 'store' | 'inBackground'>,
    private readonly workspaces: Workspaces,
    private readonly onRemoteViewer: (user: string) => void,
  ) {
    const { bus } = runtime;
    bus.subscribe(UI_ANSWERED, (reply) => this.waiting.get(reply.id)?.(reply));
    bus.subscribe(MESSAGES_MISSED, () => {
      for (const user of workspaces.users) runtime.inBackground('Checking who holds a UI', this.keepOneOwner(user));
    });
    bus.answer(HOLDS_UI, ({ user }) => workspaces.has(user) || undefined);
    bus.answer(TAKE_UI_REQUEST, ({ id, request }) => {
      if (!workspaces.has(request.user)) return undefined;
      runtime.inBackground('Answering a UI request', this.serve(id, request));
      return true;
    });
    bus.answer(IS_SERVING_UI, ({ id, isWanted }) => {
      if (!isWanted) this.serving.get(id)?.abort();
      return this.serving.has(id) || undefined;
    });
  }

  async send<Kind extends Operation>(
    request: UiRequest & { kind: Kind },
    signal: AbortSignal = new AbortController().signal,
  ): Promise<UiAnswer<Kind>> {
    const { workspaces } = this;
    while (!workspaces.has(request.user)) {
      const reply = await this.askOwner(request, signal);
      const { code, message } = reply?.failure ?? {};
      if (message !== undefined) throw code ? new GatewayError(code, message) : new Error(message);
      if (reply) return reply.answer as UiAnswer<Kind>;
      if (!needsWorkspace(request)) break;
      await this.claim(request.user);
    }
    return workspaces.perform(request, signal) as Promise<UiAnswer<Kind>>;
  }

  private claim(user: string): Promise<void> {
    const { store, bus } = this.runtime;
    return store.withLock(`ui ${user}`, async () => {
      if (!(await bus.ask(HOLDS_UI, { user }))) this.workspaces.claim(user);
    });
  }

  /** While this replica was disconnected, another may have claimed the workspace. The lock lets only one release it. */
  private async keepOneOwner(user: string): Promise<void> {
    const { store, bus } = this.runtime;
    if (!(await bus.ask(HOLDS_UI, { user }))) return;
    await store.withLock(`ui ${user}`, async () => {
      if (await bus.ask(HOLDS_UI, { user })) await this.workspaces.release(user, 'another replica took its place');
    });
  }

  /** Undefined when no replica holds the workspace. */
  private async askOwner(request: UiRequest, signal: AbortSignal): Promise<UiReply | undefined> {
    const { runtime } = this;
    const id = randomUUID();
    const answer = new Promise<UiReply>((resolve) => this.waiting.set(id, resolve));
    const cancel = (): void => {
      this.waiting.get(id)?.({ id, failure: { code: 'cancelled', message: 'The call was cancelled.' } });
      runtime.inBackground('Cancelling a UI call', runtime.bus.ask(IS_SERVING_UI, { id, isWanted: false }));
    };
    try {
      if (!(await runtime.bus.ask(TAKE_UI_REQUEST, { id, request }))) return undefined;
      if (signal.aborted) cancel();
      signal.addEventListener('abort', cancel);
      while (!(await settlesWithin(answer, CHECK_MS))) {
        if ((await runtime.bus.ask(IS_SERVING_UI, { id, isWanted: true })) || (await settlesWithin(answer, 0)))
          continue;
        throw new GatewayError('unavailable', `The replica that held the session is gone. ${STATE_LOST}`);
      }
      return await answer;
    } finally {
      signal.removeEventListener('abort', cancel);
      this.waiting.delete(id);
    }
  }

  private async serve(id: string, request: UiRequest): Promise<void> {
    const controller = new AbortController();
    this.serving.set(id, controller);
    if (request.kind === 'look') this.onRemoteViewer(request.user);
    const reply = await this.workspaces.perform(request, controller.signal).then(
      (answer): UiReply => ({ id, answer }),
      (error): UiReply => ({
        id,
        failure: { code: error instanceof GatewayError ? error.code : undefined, message: messageOf(error) },
      }),
    );
    await this.runtime.bus.publish(UI_ANSWERED, reply).finally(() => this.serving.delete(id));
  }
}
