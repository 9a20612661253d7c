import { escapeUnseen } from '../../../../core/visible-text.js';
import { listAt, valueAt } from '../../../config/value-at.js';
import type { ConnectContext } from '../connect-context.js';
import { asSeenBy, type GatewayServer, gatewayServers, isOutdated, oldNames } from '../gateway-servers.js';
import type { MovedServer, Rule } from '../rules/rule.js';
import type { Settings } from '../rules/settings.js';
import { type Candidate, findCandidates, findSameNameInClient } from './candidates.js';
import { notesOn } from './entry-notes.js';
import { knownProjects, knownRules, restrictionsOf, rewriteRules, whyRulesBlockMove } from './known-rules.js';
import { keepEdited, type OldEntry, oldEntryOf, repeatEdits, takeBackOldMove } from './old-move.js';
import { choosePlacement, type Placement, tighten, writeEntry } from './placement.js';

const UNLISTED =
  'It did not list its tools, so those that were approved as a whole will ask. Once it starts, run this with --undo and then again.';

/** A server that will move, unless a later step finds a reason against it. */
interface MovingServer extends Candidate {
  placement: Placement;
  server: MovedServer;
  rules: Rule[];
  old?: OldEntry;
  notes: string[];
}

/** Moves a client's servers into the gateway's config, within the plan. Call its public methods from first to last. */
export class Move {
  private moving: MovingServer[] = [];
  private oldEntries: OldEntry[] = [];
  private projects: Settings[] = [];
  /** The servers that earlier runs moved out of this client. */
  private earlier: MovedServer[] = [];

  constructor(private readonly context: ConnectContext) {}

  /** The servers that would be behind the gateway for the first time. */
  get newNames(): string[] {
    return this.moving.filter(({ old }) => !old).map(({ name }) => name);
  }

  get startupMs(): number {
    return Math.max(0, ...this.moving.map(({ written }) => this.context.client.startupMs?.(written) ?? 0));
  }

  /** Decides, from files alone, what can move. */
  async choose(): Promise<void> {
    const { context } = this;
    const { client, plan, own, gateway } = context;
    this.oldEntries = takeBackOldMove(context);
    this.projects = await knownProjects(context);
    const present = gatewayServers(own.file, plan.root(own.file));
    this.earlier = present
      .flatMap((server) => asSeenBy(client, server, gateway))
      .filter(({ isFromClient }) => isFromClient);
    const candidates = await findCandidates(context);
    const faults = candidates.filter(({ isFaulty }) => isFaulty);
    if (faults.length > 0 && faults.length === candidates.length) {
      throw new Error(faults.map(({ reason }) => `${context.file}  ${reason}`).join('\n'));
    }
    for (const candidate of candidates) {
      if (await this.isMovedAlready(candidate, present)) continue;
      const old = oldEntryOf(client, candidate, this.oldEntries);
      if (old && !old.now) this.drop(candidate);
      else if (candidate.reason) this.skip({ ...candidate, old }, candidate.reason);
      else await this.tryToMove(candidate, old, present);
    }
    await this.skipSameNames();
  }

  /** Asks remote servers whether they need a sign-in, and lists the tools that rules must name one by one. */
  async probeServers(): Promise<void> {
    const { isDryRun } = this.context;
    const reasons = await Promise.all(
      this.moving.map(async (moving) => {
        const { loaded, server, rules, notes, placement, old } = moving;
        if (!loaded || loaded.disabled || restrictionsOf(server, rules).disabled) return undefined;
        if (loaded.type !== 'stdio' && !loaded.problem && !placement.isDuplicate && !old) {
          const { reason, note } = await (await import('./sign-in.js')).checkSignIn(loaded, !isDryRun);
          if (reason) return reason;
          notes.push(...(note ? [note] : []));
        }
        if (!rules.some(({ needsTools }) => needsTools)) return undefined;
        if (isDryRun) notes.push('It would be started once, to name its tools in the rules.');
        else if (process.stderr.isTTY) console.error(`Listing the tools of "${escapeUnseen(moving.name)}"…`);
        // Any name will do to show which files would get rules.
        server.tools = isDryRun ? ['tool'] : await (await import('./tool-names.js')).listToolNames(loaded);
        if (server.tools) moving.rules = await knownRules(this.context, server, this.projects);
        else notes.push(UNLISTED);
        return undefined;
      }),
    );
    for (const [index, moving] of [...this.moving].entries()) if (reasons[index]) this.skip(moving, reasons[index]);
    await this.skipSameNames();
  }

  async writeServers(): Promise<void> {
    const { context } = this;
    for (const moving of this.moving) {
      const { placement, server, rules, old, entry } = moving;
      writeEntry(context, moving, placement);
      if (old && placement.isDuplicate) keepEdited(context, old);
      else if (old) repeatEdits(context, old, placement.path);
      // What the user has changed since an old move is newer than the client's entry.
      const isTighter = (!old || placement.isDuplicate) && tighten(context, placement.path, entry);
      const restrictions = restrictionsOf(server, rules);
      tighten(context, placement.path, restrictions);
      const excluded = listAt(restrictions, ['excludeTools']);
      if (restrictions.disabled || (entry.disabled && !old)) moving.notes.push('It stays switched off.');
      else if (excluded.length > 0) moving.notes.push(`These tools stay denied: ${[...new Set(excluded)].join(', ')}.`);
      if (placement.isDuplicate && !placement.isUpdate && (isTighter || restrictions.disabled || excluded.length > 0)) {
        moving.notes.push("This client's restrictions now hold for the others too.");
      }
    }
  }

  /** Comes after the gateway's entry, which holds some clients' rules. */
  async writeRules(): Promise<void> {
    const { context } = this;
    for (const moving of this.moving) {
      context.report.push(
        this.describe(moving),
        ...[...moving.notes, ...(await notesOn(context, moving))].map((note) => `  ${note}`),
      );
      rewriteRules(context, moving.server, moving.rules);
    }
    for (const server of this.earlier) {
      const isElsewhere = context.project !== undefined && (server.project ?? context.project) !== context.project;
      if (isElsewhere || this.moving.some((moving) => moving.server.id === server.id)) continue;
      rewriteRules(context, server, await knownRules(context, server, this.projects));
    }
  }

  async removeFromClient(): Promise<void> {
    const { client, plan, file, entryFile, project, report } = this.context;
    plan.writeLast(entryFile);
    let switchFile = file;
    for (const { name, path, written } of this.moving) {
      const stub = project === undefined ? await client.disabledStub?.(name, this.projects, written) : undefined;
      if (project !== undefined && client.switchOff) switchFile = client.switchOff(plan, name, project);
      else if (!stub) plan.set(file, path, undefined);
      for (const [key, value] of Object.entries(stub ?? {})) plan.set(file, [...path, key], value);
      if (stub) report.push(`A disabled "${name}" stays in ${file}, for projects whose settings build on it.`);
    }
    if (project === undefined) await this.restoreDisabledStubs();
    plan.writeLast(switchFile);
    if (project === undefined || this.moving.length === 0) return;
    report.push(
      switchFile === file
        ? `${file} has lost those servers. So has any other client that reads it, and if you commit it, so have your teammates.`
        : `Your teammates keep the servers in ${file}. For you they are switched off in ${switchFile}, which is not for committing.`,
    );
  }

  /** For a project that has come since the move, and whose settings build on an entry that is gone. */
  private async restoreDisabledStubs(): Promise<void> {
    const { client, plan, file, report } = this.context;
    for (const { name, entry, project } of this.earlier) {
      const path = [...client.section(file, plan.root(file)), name];
      if (project !== undefined || valueAt(plan.root(file), path) !== undefined) continue;
      const stub = await client.disabledStub?.(name, this.projects);
      if (!stub) continue;
      plan.set(file, path, { ...(entry.url ? { url: entry.url } : { command: entry.command }), ...stub });
      report.push(`Added a disabled "${name}" to ${file}, because a project's settings build on it.`);
    }
  }

  /** A server whose entry was left behind, switched off, by an earlier move. */
  private async isMovedAlready(candidate: Candidate, present: GatewayServer[]): Promise<boolean> {
    const { name, project, entry, written } = candidate;
    const { client, settings } = this.context;
    const moved = present.find((other) => other.project === project && oldNames(client, other.entry).includes(name));
    const isOverlay = entry.command === undefined && entry.url === undefined;
    if (isOverlay) return this.earlier.some((server) => server.name === name);
    if (!moved) return false;
    if (this.context.project === undefined || !client.isSwitchedOff) return written.enabled === false;
    return !isOutdated(moved.entry, written) && client.isSwitchedOff(name, settings.in(project));
  }

  private async tryToMove(candidate: Candidate, old: OldEntry | undefined, present: GatewayServer[]): Promise<void> {
    const { name, written, project } = candidate;
    const placement = await choosePlacement(this.context, candidate, present);
    const { id, entry } = placement;
    const server = { name, id, entry, project, written, isFromClient: true, gateway: this.context.gateway };
    const rules = await knownRules(this.context, server, this.projects);
    const obstacle = whyRulesBlockMove(rules);
    if (obstacle) return this.skip({ ...candidate, old }, obstacle);
    if (!placement.isDuplicate) present.push(placement);
    this.moving.push({ ...candidate, placement, server, rules, old, notes: [] });
  }

  private async skipSameNames(): Promise<void> {
    for (const moving of this.moving) {
      const file = await findSameNameInClient(this.context, moving, this.moving);
      if (file) this.skip(moving, `another "${moving.name}" stays in ${file}, and a window would then have both`);
    }
  }

  private skip(candidate: Candidate & { old?: OldEntry }, reason: string): void {
    const { name, project, old } = candidate;
    this.moving = this.moving.filter((moving) => moving !== candidate);
    const whose = project === this.context.project ? '' : ` of ${project}`;
    this.context.report.push(
      old ? `Put "${name}"${whose} back: ${reason}.` : `Left "${name}"${whose} where it is: ${reason}.`,
    );
    if (old) keepEdited(this.context, old);
  }

  /** What the user has taken out of the gateway's config since an old move does not come back. */
  private drop({ name, path }: Candidate): void {
    const { plan, file, own, project, report } = this.context;
    if (project === undefined) plan.set(file, path, undefined);
    report.push(`"${name}" is no longer in ${own.file} under its name, so it was not moved again.`);
  }

  private describe({ name, project, placement: { id, isDuplicate, isUpdate } }: MovingServer): string {
    if (isUpdate) return `Took over the changes to "${name}".`;
    const as = id === name ? '' : `, as "${id}"`;
    const where = project === undefined ? '' : `, for ${project} only`;
    return isDuplicate
      ? `Removed "${name}": the gateway has it already${as}.`
      : `Moved "${name}" to ${this.context.own.file}${as}${where}.`;
  }
}
