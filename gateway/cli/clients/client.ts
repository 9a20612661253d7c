import { existsSync } from 'node:fs';
import type { JsonObject } from '../../../core/json.js';
import type { PRODUCTS } from '../../config/file/products/index.js';
import type { Plan } from './plan/plan.js';
import type { MovedServer, Rule } from './rules/rule.js';
import type { Settings } from './rules/settings.js';

/** What starts the gateway for a client. */
export interface Launch {
  command: string;
  args: string[];
  env: JsonObject;
}

/** What the gateway's entry needs, so that the moved servers work as they did. */
export interface EntryNeeds {
  /** Variables that the client would not pass on unasked. */
  variables: string[];
  /** The longest time that a call may take. */
  callMs: number;
  /** The limit that the user has given the client for all calls, if any. */
  limitMs?: number;
  /** How long a first list may wait for a server. */
  waitMs: number;
}

/** An MCP client that `toolbay connect` knows. */
export interface Client {
  /** On the command line. The first is the one that entries use. */
  names: [keyof typeof PRODUCTS, ...string[]];
  title: string;
  /** The config that applies in all of a user's projects. */
  userFile(settings: Settings): string;
  /** Where in a config its servers are. */
  section(file: string, root: JsonObject): string[];
  /** Further places in the user's file that hold the servers of one project. */
  projectSections?(root: JsonObject): { project: string; section: string[] }[];
  /** The configs that a team commits, from the project's folder. */
  projectFiles: string[];
  /** A desktop app has no shell's environment. A terminal assistant has the window's own. */
  isDesktop: boolean;
  /** Whether only an entry in a project's own file can tell the gateway which project is open. */
  needsProjectEntry?: boolean;
  /** The keys of the gateway's entry. `existing` holds what the user has set. */
  entry(launch: Launch, needs: EntryNeeds, existing: JsonObject): JsonObject;
  /** The limit that the user has set for calls to servers that have none of their own. */
  callLimitMs?(settings: Settings): Promise<number | undefined>;
  /** How long an entry gives its server to start. */
  startupMs?(written: JsonObject): number | undefined;
  /** The variables, of those that servers or the gateway use, that it passes on only when an entry names them. */
  blockedVariables?(variables: string[], settings: Settings): string[];
  /** Settings of an entry that only the client can act on. A server that lost one would break, or leave its sandbox. */
  clientOnlyKeys?: string[];
  /** Settings of an entry that `rules` or `entry` carry over. */
  handledKeys?: string[];
  /** Switches a server of a team's file off for this user alone. Gives the file that says so. */
  switchOff?(plan: Plan, name: string, project: string): string;
  /** Whether `switchOff` has been done. */
  isSwitchedOff?(name: string, settings: Settings): Promise<boolean>;
  /** If a moved server must leave a disabled entry behind, the keys that disable it. */
  disabledStub?(name: string, projects: Settings[], written?: JsonObject): Promise<JsonObject | undefined>;
  /** Whether a project's server cannot share its tools' names with others, since approvals hold in every project. */
  needsOwnName?(name: string, written: JsonObject, isShared: boolean, settings: Settings): Promise<boolean>;
  /** The projects that it has had open. */
  projects?(settings: Settings): Promise<string[]>;
  /** What its settings say of a server, in the project of `settings`. */
  rules?(server: MovedServer, settings: Settings): Promise<Rule[]>;
  /** Ways in which a move might loosen something, that only the user can rule out. */
  risks?(settings: Settings, entryName: string): Promise<Risk[]>;
}

/** A client's rules about a server. `rewrite` is removed from those that cannot be rewritten here. */
export async function rulesOf(client: Client, server: MovedServer, settings: Settings): Promise<Rule[]> {
  const rules = (await client.rules?.(server, settings)) ?? [];
  return rules.map((rule) => {
    if (!rule.rewrite || (rule.layer.rewriteFile !== undefined && !server.gateway.hidesNames)) return rule;
    const obstacle = server.gateway.hidesNames
      ? 'cannot tell tools apart under "--tools search"'
      : 'is not for Toolbay to rewrite';
    return { ...rule, rewrite: undefined, needsTools: false, obstacle };
  });
}

export interface Risk {
  /** Whole sentences. */
  text: string;
  /** Whether this machine has the setting or the store that it is about. The user is then asked before a move. */
  applies: boolean;
}

/** For an app that keeps its switches in a database of its own. */
export function hiddenSwitchesRisk(title: string, store: string): Risk[] {
  const text = `${title} keeps the servers and tools that you switched off where Toolbay cannot read them. After a move they are on, until you switch them off in Toolbay's console.`;
  return [{ text, applies: existsSync(store) }];
}

/** For a client that takes rules as options, which no file shows. */
export function commandLineRisk(options: string): Risk {
  return {
    text: `Rules on the client's command line (${options}) are not carried. Write the new names in any that you use.`,
    applies: false,
  };
}

/** For a setting that approves whatever the gateway's entry offers. */
export function blanketApprovalRisk(setting: string, applies: boolean): Risk[] {
  const text = `${setting} approves every tool of the gateway's, so it would approve the moved servers' too.`;
  return applies ? [{ text, applies }] : [];
}

/** The usual spelling of a command, which has no `env` when that would be empty. */
export function commandKeys({ command, args, env }: Launch): JsonObject {
  return { command, args, env: Object.keys(env).length > 0 ? env : undefined };
}

/** The time limit to write: `needed` if the user's value, or else the client's default, is shorter; else the user's. */
export function atLeast(needed: number, existing: unknown, usual: number): unknown {
  return needed > (typeof existing === 'number' ? existing : usual) ? needed : existing;
}
