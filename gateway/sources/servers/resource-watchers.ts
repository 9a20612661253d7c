import type { ResourceListener } from '../source.js';

/** Who wants to hear of which resources of one session. */
export class ResourceWatchers {
  private readonly byUri = new Map<string, Set<ResourceListener>>();

  get isEmpty(): boolean {
    return this.byUri.size === 0;
  }

  get uris(): string[] {
    return [...this.byUri.keys()];
  }

  add(uri: string, listener: ResourceListener): void {
    this.byUri.set(uri, (this.byUri.get(uri) ?? new Set<ResourceListener>()).add(listener));
  }

  /** Returns whether that was the resource's last listener. */
  remove(uri: string, listener: ResourceListener): boolean {
    const listeners = this.byUri.get(uri);
    return listeners?.delete(listener) === true && listeners.size === 0 && this.byUri.delete(uri);
  }

  /** An update may be about a part of the resource that was subscribed to. */
  deliver(params: Parameters<ResourceListener>[0]): void {
    const { uri } = params;
    for (const [watched, listeners] of this.byUri) {
      const concerns = uri.startsWith(watched) && (uri === watched || /[/?#]/.test(uri.substr(watched.length - 1, 2)));
      if (concerns) for (const listener of listeners) listener(params);
    }
  }
}
