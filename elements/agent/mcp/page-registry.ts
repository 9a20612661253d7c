import { createTool, type Tool } from '../../../core/create-tool.js';
import type { JsonObject } from '../../../core/json.js';
import { followWebMcp } from '../../page/bridge/webmcp-tools.js';
import { findModelContext } from '../../webmcp/model-context.js';
import { Emitter } from '../emitter.js';

export interface PageResource {
  uri: string;
  name: string;
  description?: string;
  mimeType?: string;
  /** Returns text, or JSON. */
  read(): unknown;
}

export interface PagePrompt {
  name: string;
  description?: string;
  arguments?: { name: string; description?: string; required?: boolean }[];
  /** Returns the text of a user's message. */
  get(args: Record<string, string>): string | Promise<string>;
}

/** What the page's own MCP server offers. Each `add` refuses a duplicate, and returns the function that removes. */
export interface PageServerApi {
  addTool(tool: Tool): () => void;
  /** Replaces the tools that were given or added. Those registered with WebMCP stay. */
  setTools(tools: readonly Tool[]): void;
  addResource(resource: PageResource): () => void;
  /** Tells the resource's subscribers. */
  resourceChanged(uri: string): void;
  addPrompt(prompt: PagePrompt): () => void;
}

type List = 'tools' | 'resources' | 'prompts';

/** WebMCP checks no arguments. A tool whose name or schema `createTool` cannot take runs unchecked, as it would there. */
function checkingArguments(tool: Tool): Tool {
  try {
    const { name, inputSchema } = tool;
    return { ...tool, run: createTool<JsonObject>({ name, description: name, inputSchema, handler: tool.run }).run };
  } catch {
    return tool;
  }
}

function refuseDuplicate(known: ReadonlyMap<string, unknown>, key: string, list: List): void {
  if (typeof key !== 'string' || !key) throw new TypeError(`One of the page's ${list} has no name or URI.`);
  if (known.has(key)) throw new TypeError(`Two of the page's ${list} are called "${key}". Give each its own name.`);
}

function checkTool(tool: Tool): void {
  if (typeof tool?.run !== 'function') throw new TypeError("The page's tools must be made with createTool.");
}

export class PageRegistry implements PageServerApi {
  readonly events = new Emitter<{ list: List; resource: string }>();
  readonly resources = new Map<string, PageResource>();
  readonly prompts = new Map<string, PagePrompt>();
  readonly #given = new Map<string, Tool>();
  #registered = new Map<string, Tool>();
  #following?: Promise<void>;

  /** A tool that was given hides a WebMCP tool of the same name. */
  get tools(): Tool[] {
    return [...this.#given.values(), ...[...this.#registered.values()].filter(({ name }) => !this.#given.has(name))];
  }

  findTool(name: string): Tool | undefined {
    return this.#given.get(name) ?? this.#registered.get(name);
  }

  /** Safe to repeat: a page may install its WebMCP polyfill at any time. */
  followWebMcp(signal: AbortSignal): Promise<void> | undefined {
    if (!this.#following && globalThis.document && findModelContext()) {
      this.#following = followWebMcp(signal, (tools, error) => {
        if (error) reportError(error);
        this.#registered = new Map(tools.map((tool) => [tool.name, checkingArguments(tool)]));
        this.events.emit('list', 'tools');
      });
    }
    return this.#following;
  }

  addTool(tool: Tool): () => void {
    checkTool(tool);
    return this.#add('tools', this.#given, tool.name, tool);
  }

  setTools(tools: readonly Tool[]): void {
    const next = new Map<string, Tool>();
    for (const tool of tools) {
      checkTool(tool);
      refuseDuplicate(next, tool.name, 'tools');
      next.set(tool.name, tool);
    }
    this.#given.clear();
    for (const [name, tool] of next) this.#given.set(name, tool);
    this.events.emit('list', 'tools');
  }

  addResource(resource: PageResource): () => void {
    return this.#add('resources', this.resources, resource.uri, resource);
  }

  resourceChanged(uri: string): void {
    this.events.emit('resource', uri);
  }

  addPrompt(prompt: PagePrompt): () => void {
    return this.#add('prompts', this.prompts, prompt.name, prompt);
  }

  #add<Item>(list: List, known: Map<string, Item>, key: string, item: Item): () => void {
    refuseDuplicate(known, key, list);
    known.set(key, item);
    this.events.emit('list', list);
    return () => {
      if (known.get(key) === item && known.delete(key)) this.events.emit('list', list);
    };
  }
}
