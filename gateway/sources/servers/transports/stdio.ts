import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import spawn from 'cross-spawn';
import type { CommandServerConfig } from '../../../config/types.js';
import { GatewayError } from '../../../kernel/errors.js';
import { LineReader } from '../../../kernel/line-reader.js';
import { settlesWithin } from '../../../kernel/timing.js';
import { stringifyJson } from '../../../protocol/json.js';
import type { Message } from '../../../protocol/messages.js';
import { guardAgainstOrphan } from './orphan-guard.js';
import { endProcessTree } from './process-tree.js';
import { deliver, type OutgoingRequest, oversized, type Transport, type TransportEvents } from './transport.js';

/** Less than an error message may hold, so that the last line is never what gets cut. */
const KEPT_OUTPUT_CHARACTERS = 3500;
/** A command that floods stdout with other things than messages is read at this many lines a millisecond. */
const STRAY_LINES_PER_MS = 10;
const STARTS_AS_JSON = /^\s*[{[]/;
const SHOWN_LINES = 10;
/** After it exits, a command's pipes may be held open by what it started. */
const LAST_OUTPUT_WAIT_MS = 200;
const ID_FIRST = /^\{\s*(?:"jsonrpc":\s*"2\.0",\s*)?"id":\s*(\d+)\s*,\s*"(?:jsonrpc|result|error)"/;
const ID_LAST = /"id":\s*(\d+)(?:,\s*"jsonrpc":\s*"2\.0")?\s*\}\s*$/;

function explainSpawnError({ code }: NodeJS.ErrnoException, { command, cwd }: CommandServerConfig): string {
  const name = JSON.stringify(basename(command));
  if (cwd !== undefined && !existsSync(cwd)) return 'Its working folder ("cwd") does not exist.';
  if (code === 'ENOENT') return `The command ${name} was not found. Install it, or give its full path.`;
  if (code === 'EACCES') return `The command ${name} may not be run. Check its permissions.`;
  return `The command ${name} could not be started (${code}).`;
}

/** A local command, which reads and writes one message a line. */
export class StdioTransport implements Transport {
  readonly isStateless = false;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly exited: Promise<void>;
  private output = '';
  private isOutputCut = false;
  private closing?: Promise<void>;
  private readonly releaseGuard?: () => void;

  constructor(
    config: CommandServerConfig,
    private readonly settings: { maxBytes: number; env: NodeJS.ProcessEnv },
    private readonly events: TransportEvents,
  ) {
    const child = spawn(config.command, config.args ?? [], {
      cwd: config.cwd,
      env: settings.env,
      // In a process group of its own, so that all of it can be ended.
      detached: process.platform !== 'win32',
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams;
    this.child = child;
    const pipesClosed = new Promise((resolve) => child.once('close', resolve));
    this.exited = new Promise((resolve) => {
      child.on('error', (error) => {
        resolve();
        events.onClosed(new GatewayError('upstream_unreachable', explainSpawnError(error, config)));
      });
      child.once('exit', async (code, signal) => {
        resolve();
        await settlesWithin(pipesClosed, LAST_OUTPUT_WAIT_MS);
        const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
        events.onClosed(new GatewayError('upstream_unreachable', `The command ${how}.`));
      });
    });
    // A process that could not be made has no pipes, and says why through `error`.
    if (child.pid === undefined) return;
    this.releaseGuard = guardAgainstOrphan(child.pid);
    this.readMessages();
    child.stderr.setEncoding('utf8').on('data', (text: string) => this.keepOutput(text));
    // Writing to a command that has died fails; its exit says why.
    child.stdin.on('error', () => {});
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  request(request: OutgoingRequest): void {
    if (this.write(request)) return;
    this.events.onEnded(request.id, new GatewayError('upstream_failed', 'The command has stopped reading its input.'));
  }

  async post(message: Message): Promise<void> {
    this.write(message);
  }

  lastOutput(): string {
    // A line whose start is gone could show the end of a secret that would no longer be recognised.
    const lines = stripVTControlCharacters(this.output)
      .split(/\r?\n/)
      .slice(this.isOutputCut ? 1 : 0);
    return lines
      .filter((line) => line.trim())
      .slice(-SHOWN_LINES)
      .join('\n');
  }

  close(): Promise<void> {
    this.closing ??= endProcessTree(this.child, this.exited).finally(() => {
      this.releaseGuard?.();
      for (const pipe of this.child.stdio ?? []) pipe?.destroy();
    });
    return this.closing;
  }

  private readMessages(): void {
    const { stdout } = this.child;
    let strayLines = 0;
    const handleLine = (line: string): void => {
      if (STARTS_AS_JSON.test(line) && deliver(this.events, line)) return;
      strayLines++;
      this.keepOutput(`${line}\n`);
    };
    const lines = new LineReader(this.settings.maxBytes, handleLine, (head, tail) => this.refuseLongLine(head, tail));
    stdout.on('data', (chunk: Buffer) => {
      strayLines = 0;
      lines.feed(chunk);
      if (strayLines < STRAY_LINES_PER_MS) return;
      stdout.pause();
      setTimeout(() => stdout.resume(), strayLines / STRAY_LINES_PER_MS).unref();
    });
  }

  private write(message: Message): boolean {
    const { stdin, pid } = this.child;
    if (pid === undefined) return true;
    if (stdin.writableLength > this.settings.maxBytes) return false;
    // Messages of one iteration of the event loop go out in one system call.
    if (stdin.writableCorked === 0) {
      stdin.cork();
      setImmediate(() => stdin.uncork());
    }
    stdin.write(`${stringifyJson(message)}\n`);
    return true;
  }

  /** Keeps the end of stderr, and of whatever else on stdout was no message. */
  private keepOutput(text: string): void {
    this.isOutputCut ||= this.output.length + text.length > KEPT_OUTPUT_CHARACTERS;
    this.output = (this.output + text.slice(-KEPT_OUTPUT_CHARACTERS)).slice(-KEPT_OUTPUT_CHARACTERS);
  }

  private refuseLongLine(head: string, tail: string): void {
    const id = (ID_FIRST.exec(head) ?? ID_LAST.exec(tail))?.[1];
    if (id !== undefined) this.events.onEnded(Number(id), oversized(this.settings.maxBytes));
  }
}
