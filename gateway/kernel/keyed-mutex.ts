/** Runs work one piece after another for each name, in the order asked. */
export class KeyedMutex {
  private readonly last = new Map<string, Promise<void>>();

  take<T>(name: string, work: () => Promise<T>): Promise<T> {
    const result = this.last.get(name)?.then(work) ?? work();
    const leave = (): void => {
      if (this.last.get(name) === done) this.last.delete(name);
    };
    const done = result.then(leave, leave);
    this.last.set(name, done);
    return result;
  }
}
