/** Fires `change` when something saved changes, in this tab or another. */
export const savedState = new EventTarget();

const announce = (): boolean => savedState.dispatchEvent(new Event('change'));
addEventListener('storage', announce);

export function load<Value>(key: string): Value | undefined {
  try {
    return JSON.parse(localStorage.getItem(`fernhill:${key}`) ?? 'null') ?? undefined;
  } catch {
    return undefined;
  }
}

export function save(key: string, value: unknown): void {
  localStorage.setItem(`fernhill:${key}`, JSON.stringify(value ?? null));
  announce();
}
