import { escapeUnseen } from '../../../../core/visible-text.js';
import { listAt, valueAt } from '../../../config/value-at.js';
import type { Connection } from '../connection.js';
import { asSeenBy, type GatewayServer, gatewayServers, isOutdated, oldNames } from '../gateway-servers.js';
import type { MovedServer, Rule } from '../rules/rule.js';
import type { Settings } from '../rules/settings.js';
import { type Candidate, findCandidates, findNamesake } from './candidates.js';
import { carryRules, findObstacle, knownProjects, knownRules, limitsOf } from './known-rules.js';
import { keepEdited, type OldPlace, oldPlaceOf, repeatEdits, takeBackOldMove } from './old-move.js';
import { choosePlacement, type Placement, place, tighten } from './placement.js';
import { remarksOn } from './remarks.js';

const UNLISTED =
  'It did not list its tools, so those that were approved as a whole will ask. Once it starts, run this with --undo and then again.';

/** A server that nothing has kept in the client so far. */
interface Moving extends Candidate {
  placement: Placement;
  server: MovedServer;
  rules: Rule[];
  old?: OldPlace;
  remarks: string[];
}

/** Moves a client's servers into the gateway's config, within the plan. Its steps are called in their order here. */
export class Move {
  private moving: Moving[] = [];
  private oldPlaces: OldPlace[] = [];
  private projects: Settings[] = [];
  /** What came out of this client in earlier runs. */
  private earlier: MovedServer[] = [];

  constructor(private readonly connection: Connection) {}

  /** The servers that would be behind the gateway for the first time. */
  get newNames(): string[] {
    return this.moving.filter(({ old }) => !old).map(({ name }) => name);
  }

  get startupMs(): number {
    return Math.max(0, ...this.moving.map(({ written }) => this.connection.client.startupMs?.(written) ?? 0));
  }

  /** Decides, from files alone, what can move. */
  async choose(): Promise<void> {
    const { connection } = this;
    const { client, plan, own, gateway } = connection;
    this.oldPlaces = takeBackOldMove(connection);
    this.projects = await knownProjects(connection);
    const present = gatewayServers(own.file, plan.root(own.file));
    this.earlier = present
      .flatMap((server) => asSeenBy(client, server, gateway))
      .filter(({ isFromClient }) => isFromClient);
    const candidates = await findCandidates(connection);
    const faults = candidates.filter(({ isFaulty }) => isFaulty);
    if (faults.length > 0 && faults.length === candidates.length) {
      throw new Error(faults.map(({ reason }) => `${connection.file}  ${reason}`).join('\n'));
    }
    for (const candidate of candidates) {
      if (await this.isMovedAlready(candidate, present)) continue;
      const old = oldPlaceOf(connection, candidate, this.oldPlaces);
      if (old && !old.now) this.drop(candidate);
      else if (candidate.reason) this.leave({ ...candidate, old }, candidate.reason);
      else await this.consider(candidate, old, present);
    }
    await this.leaveNamesakes();
  }

  /** Asks remote servers whether they need a sign-in, and lists the tools that rules must name one by one. */
  async ask(): Promise<void> {
    const { isDryRun } = this.connection;
    const reasons = await Promise.all(
      this.moving.map(async (moving) => {
        const { loaded, server, rules, remarks, placement, old } = moving;
        if (!loaded || loaded.disabled || limitsOf(server, rules).disabled) return undefined;
        if (loaded.type !== 'stdio' && !loaded.problem && !placement.isTwin && !old) {
          const { reason, remark } = await (await import('./sign-in.js')).checkSignIn(loaded, !isDryRun);
          if (reason) return reason;
          remarks.push(...(remark ? [remark] : []));
        }
        if (!rules.some(({ needsTools }) => needsTools)) return undefined;
        if (isDryRun) remarks.push('It would be started once, to name its tools in the rules.');
        else if (process.stderr.isTTY) console.error(`Listing the tools of "${escapeUnseen(moving.name)}"…`);
        // Any name will do to show which files would get rules.
        server.tools = isDryRun ? ['tool'] : await (await import('./tool-names.js')).listToolNames(loaded);
        if (server.tools) moving.rules = await knownRules(this.connection, server, this.projects);
        else remarks.push(UNLISTED);
        return undefined;
      }),
    );
    for (const [index, moving] of [...this.moving].entries()) if (reasons[index]) this.leave(moving, reasons[index]);
    await this.leaveNamesakes();
  }

  async writeServers(): Promise<void> {
    const { connection } = this;
    for (const moving of this.moving) {
      const { placement, server, rules, old, entry } = moving;
      place(connection, moving, placement);
      if (old && placement.isTwin) keepEdited(connection, old);
      else if (old) repeatEdits(connection, old, placement.path);
      // What the user has changed since an old move is newer than the client's entry.
      const isTighter = (!old || placement.isTwin) && tighten(connection, placement.path, entry);
      const limits = limitsOf(server, rules);
      tighten(connection, placement.path, limits);
      const excluded = listAt(limits, ['excludeTools']);
      if (limits.disabled || (entry.disabled && !old)) moving.remarks.push('It stays switched off.');
      else if (excluded.length > 0)
        moving.remarks.push(`These tools stay denied: ${[...new Set(excluded)].join(', ')}.`);
      if (placement.isTwin && !placement.isUpdate && (isTighter || limits.disabled || excluded.length > 0)) {
        moving.remarks.push("This client's restrictions now hold for the others too.");
      }
    }
  }

  /** Comes after the gateway's entry, which holds some clients' rules. */
  async writeRules(): Promise<void> {
    const { connection } = this;
    for (const moving of this.moving) {
      connection.report.push(
        this.describe(moving),
        ...[...moving.remarks, ...(await remarksOn(connection, moving))].map((remark) => `  ${remark}`),
      );
      carryRules(connection, moving.server, moving.rules);
    }
    for (const server of this.earlier) {
      const isElsewhere =
        connection.project !== undefined && (server.project ?? connection.project) !== connection.project;
      if (isElsewhere || this.moving.some((moving) => moving.server.id === server.id)) continue;
      carryRules(connection, server, await knownRules(connection, server, this.projects));
    }
  }

  async removeFromClient(): Promise<void> {
    const { client, plan, file, host, project, report } = this.connection;
    plan.writeLast(host);
    let holder = file;
    for (const { name, path, written } of this.moving) {
      const remainder = project === undefined ? await client.remainder?.(name, this.projects, written) : undefined;
      if (project !== undefined && client.switchOff) holder = client.switchOff(plan, name, project);
      else if (!remainder) plan.set(file, path, undefined);
      for (const [key, value] of Object.entries(remainder ?? {})) plan.set(file, [...path, key], value);
      if (remainder) report.push(`A disabled "${name}" stays in ${file}, for projects whose settings build on it.`);
    }
    if (project === undefined) await this.restoreRemainders();
    plan.writeLast(holder);
    if (project === undefined || this.moving.length === 0) return;
    report.push(
      holder === file
        ? `${file} has lost those servers. So has any other client that reads it, and if you commit it, so have your teammates.`
        : `Your teammates keep the servers in ${file}. For you they are switched off in ${holder}, which is not for committing.`,
    );
  }

  /** For a project that has come since the move, and whose settings build on an entry that is gone. */
  private async restoreRemainders(): Promise<void> {
    const { client, plan, file, report } = this.connection;
    for (const { name, entry, project } of this.earlier) {
      const path = [...client.section(file, plan.root(file)), name];
      if (project !== undefined || valueAt(plan.root(file), path) !== undefined) continue;
      const remainder = await client.remainder?.(name, this.projects);
      if (!remainder) continue;
      plan.set(file, path, { ...(entry.url ? { url: entry.url } : { command: entry.command }), ...remainder });
      report.push(`Added a disabled "${name}" to ${file}, because a project's settings build on it.`);
    }
  }

  /** A server whose entry was left behind, switched off, by an earlier move. */
  private async isMovedAlready(
    { name, project, entry, written }: Candidate,
    present: GatewayServer[],
  ): Promise<boolean> {
    const { client, settings } = this.connection;
    const moved = present.find((other) => other.project === project && oldNames(client, other.entry).includes(name));
    const isOverlay = entry.command === undefined && entry.url === undefined;
    if (isOverlay) return this.earlier.some((server) => server.name === name);
    if (!moved) return false;
    if (this.connection.project === undefined || !client.isSwitchedOff) return written.enabled === false;
    return !isOutdated(moved.entry, written) && client.isSwitchedOff(name, settings.in(project));
  }

  private async consider(candidate: Candidate, old: OldPlace | undefined, present: GatewayServer[]): Promise<void> {
    const { name, written, project } = candidate;
    const placement = await choosePlacement(this.connection, candidate, present);
    const { id, entry } = placement;
    const server = { name, id, entry, project, written, isFromClient: true, gateway: this.connection.gateway };
    const rules = await knownRules(this.connection, server, this.projects);
    const obstacle = findObstacle(rules);
    if (obstacle) return this.leave({ ...candidate, old }, obstacle);
    if (!placement.isTwin) present.push(placement);
    this.moving.push({ ...candidate, placement, server, rules, old, remarks: [] });
  }

  private async leaveNamesakes(): Promise<void> {
    for (const moving of this.moving) {
      const file = await findNamesake(this.connection, moving, this.moving);
      if (file) this.leave(moving, `another "${moving.name}" stays in ${file}, and a window would then have both`);
    }
  }

  private leave(candidate: Candidate & { old?: OldPlace }, reason: string): void {
    const { name, project, old } = candidate;
    this.moving = this.moving.filter((moving) => moving !== candidate);
    const whose = project === this.connection.project ? '' : ` of ${project}`;
    this.connection.report.push(
      old ? `Put "${name}"${whose} back: ${reason}.` : `Left "${name}"${whose} where it is: ${reason}.`,
    );
    if (old) keepEdited(this.connection, old);
  }

  /** What the user has taken out of the gateway's config since an old move does not come back. */
  private drop({ name, path }: Candidate): void {
    const { plan, file, own, project, report } = this.connection;
    if (project === undefined) plan.set(file, path, undefined);
    report.push(`"${name}" is no longer in ${own.file} under its name, so it was not moved again.`);
  }

  private describe({ name, project, placement: { id, isTwin, isUpdate } }: Moving): string {
    if (isUpdate) return `Took over the changes to "${name}".`;
    const as = id === name ? '' : `, as "${id}"`;
    const where = project === undefined ? '' : `, for ${project} only`;
    return isTwin
      ? `Removed "${name}": the gateway has it already${as}.`
      : `Moved "${name}" to ${this.connection.own.file}${as}${where}.`;
  }
}
