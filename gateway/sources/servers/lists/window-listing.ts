import { basename } from 'node:path';
import type { ClientWindow } from '../../../config/client-window.js';
import type { ServerConfig } from '../../../config/types.js';
import { stringifyJson } from '../../../protocol/json.js';
import { LIST_KINDS } from '../../../protocol/revisions.js';
import type { Runtime } from '../../../runtime.js';
import { launchDigest } from './launch-digest.js';
import type { Listing } from './listing.js';
import { type ListingStorage, StoredListing } from './stored-listing.js';

/** A shorter name or value would turn up in any text. */
const MIN_WORD_LENGTH = 4;

/** Lists, and what is known of the window that they were made in. */
interface ListingWithOrigin extends Listing {
  folder?: string;
  /** The window's variables whose values are in the lists. */
  variables?: Record<string, string>;
  /** Whether the folder before that one had the same lists. Absent while there has been no other. */
  isSameElsewhere?: boolean;
}

function listsOf({ tools, prompts, resources }: ListingWithOrigin): Listing {
  return { ...(tools && { tools }), ...(prompts && { prompts }), ...(resources && { resources }) };
}

/** Returns a test of whether a word is in the lists. */
function wordsIn(listing: Listing): (word: string) => boolean {
  const text = stringifyJson(listsOf(listing)).toLowerCase();
  return (word) => word.length >= MIN_WORD_LENGTH && text.includes(JSON.stringify(word).slice(1, -1).toLowerCase());
}

/**
 * What a server offered in one window's folder. Most servers offer the same everywhere, so a new folder reuses
 * the lists of another and starts no process, unless something shows that they belong to that other window.
 */
export class WindowListing implements ListingStorage {
  private readonly own: StoredListing;
  /** What any window listed last. */
  private readonly latest: StoredListing;
  private readonly folder: string;
  private previous?: ListingWithOrigin;

  constructor(
    runtime: Pick<Runtime, 'store' | 'inBackground'>,
    serverKey: string,
    config: ServerConfig,
    private readonly window: ClientWindow,
  ) {
    const isCommand = config.type === 'stdio';
    this.folder = (isCommand && config.cwd) || window.project;
    const identity = isCommand ? [launchDigest(config, window.env.PATH)] : [config.url, config.headers];
    this.own = new StoredListing(runtime, `${serverKey}${JSON.stringify(this.folder)}`, identity);
    this.latest = new StoredListing(runtime, `${serverKey}*`, identity);
  }

  async read(): Promise<Listing | undefined> {
    const [own, latest]: (ListingWithOrigin | undefined)[] = await Promise.all([this.own.read(), this.latest.read()]);
    this.previous = latest;
    const found = !own?.tools && latest && this.mayReuse(latest) ? latest : own;
    const fits = Object.entries(found?.variables ?? {}).every(([name, value]) => this.window.env[name] === value);
    return found && fits ? listsOf(found) : undefined;
  }

  writeSoon(listing: Listing): void {
    const { previous, folder, window } = this;
    const has = wordsIn(listing);
    const variables = Object.fromEntries(Object.entries(window.env).filter(([, value]) => has(value)));
    const isSame = LIST_KINDS.every((kind) => previous?.[kind]?.digest === listing[kind]?.digest);
    const isSameElsewhere = previous && previous.folder !== folder ? isSame : previous?.isSameElsewhere;
    const withOrigin: ListingWithOrigin = { ...listing, folder, variables, isSameElsewhere };
    this.own.writeSoon(withOrigin);
    if (listing.tools) this.latest.writeSoon(withOrigin);
  }

  async flush(): Promise<void> {
    await Promise.all([this.own.flush(), this.latest.flush()]);
  }

  private mayReuse(latest: ListingWithOrigin): boolean {
    const { folder = '', tools, resources, isSameElsewhere } = latest;
    if (!tools?.entries.length || [folder, basename(folder)].some(wordsIn(latest))) return false;
    // The first call corrects a list of tools. It comes too late for instructions, and for a client that lists once.
    const isFinal = Boolean(tools.instructions || resources?.entries.length) || this.window.client === 'codex';
    return isSameElsewhere ?? !isFinal;
  }
}
