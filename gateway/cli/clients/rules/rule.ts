import type { JsonObject } from '../../../../core/json.js';
import type { Plan } from '../plan/plan.js';
import type { Layer } from './settings.js';

/** A server of the gateway's, or one about to be, as one client knows it. */
export interface MovedServer {
  /** Its name in the client's rules. */
  name: string;
  /** Its id in the gateway's config. */
  id: string;
  /** Its entry there. */
  entry: JsonObject;
  project?: string;
  /** Whether it came out of this client, rather than only having a name that the client's rules use. */
  isFromClient: boolean;
  /** Its entry in the client, while it is being moved. */
  written?: JsonObject;
  /** Its tools' original names, where they have been listed. */
  tools?: readonly string[];
  gateway: GatewayNaming;
}

/** What decides the names that a client sees. */
export interface GatewayNaming {
  /** The name of the client's entry for the gateway. */
  entryName: string;
  /** With `--tools search` the client sees only `call_tool`, so none of its own rules can tell tools apart. */
  hidesNames: boolean;
  maxNameLength: number;
}

/** What one of a client's settings says of one server, and that does not hold under the new names as it is. */
export interface Rule {
  /**
   * `deny` and `ask` are enforced by the gateway, and `allow` is only a convenience. A `guard`, such as a hook, is a
   * restriction that only the client can apply. An `offer` is a list without which the tools are not offered.
   */
  effect: 'deny' | 'ask' | 'allow' | 'guard' | 'offer';
  /** Patterns for original names. Without them it is about the whole server. */
  tools?: string[];
  layer: Layer;
  /** A noun phrase that helps the user to find it, such as `the deny rule mcp__db__drop`. */
  what: string;
  /** A `deny` that nothing else in the client's settings can lift, and so can go in the server's entry. */
  isFinal?: boolean;
  /** Writes the same rule under the new names, into the layer's `rewriteFile`. */
  rewrite?(plan: Plan): void;
  /** Whether `rewrite` does better with the server's `tools`. */
  needsTools?: boolean;
  /** Why it cannot be rewritten, as the rest of a sentence that starts with `what`. */
  obstacle?: string;
  /** What the user can do about a `deny`, as a sentence. */
  remedy?: string;
  /** It probably works under the new names. It stops a move, but blocks no server that has moved already. */
  isUncertain?: boolean;
}

/** A restriction that only the client can apply, and that cannot be rewritten. */
export function fixedGuard(layer: Layer, what: string, obstacle: string, isUncertain?: boolean): Rule {
  return { effect: 'guard', layer, what, obstacle, isUncertain };
}
