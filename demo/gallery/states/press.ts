function findDeep(root: Element, selector: string): HTMLElement | undefined {
  for (const child of [...(root.shadowRoot?.children ?? []), ...root.children]) {
    const found = child.matches(selector) ? (child as HTMLElement) : findDeep(child, selector);
    if (found) return found;
  }
  return undefined;
}

/** A `setup` that clicks controls inside an element, each as soon as it is there, for states that a user causes. */
export function press(...selectors: string[]): (element: HTMLElement) => Promise<void> {
  return async (element) => {
    for (const selector of selectors) {
      while (!findDeep(element, selector)) await new Promise(requestAnimationFrame);
      findDeep(element, selector)?.click();
    }
  };
}
