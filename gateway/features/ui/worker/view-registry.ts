import type { ViewPatch } from '../../../../core/view-wire.js';
import { UI_LIMITS } from '../limits.js';
import { type Binding, type CompiledView, compileView, ViewError } from './compile-view.js';
import type { AuditedView } from './messages.js';

interface Definition extends CompiledView {
  source: string;
  length: number;
  /** Its parts' templates have this id and those that follow. */
  firstId: number;
}

export type Compiled = { firstId: number; parts: Binding[][] } | { line: number; fault: string };

/** A session's view definitions. Lua gets their bindings, and the page their templates. */
export class ViewRegistry {
  private readonly byName = new Map<string, Definition>();
  private changes = new Map<number, NonNullable<ViewPatch['templates']>[number][1]>();
  private proposed?: Definition;
  private nextId = 1;

  /** Nothing changes until `accept`, so a definition whose Lua is wrong leaves the one before it in place. */
  propose(name: string, source: string, html: string): Compiled {
    const ownLength = html.length + name.length;
    let length = ownLength;
    for (const [other, definition] of this.byName) if (other !== name) length += definition.length;
    if (length > UI_LIMITS.allViewsLength) {
      return { line: 1, fault: `a session's views may have ${UI_LIMITS.allViewsLength} characters in all` };
    }
    try {
      const view = compileView(html);
      this.proposed = { ...view, source, length: ownLength, firstId: this.nextId };
      this.nextId += view.parts.length;
      return { firstId: this.proposed.firstId, parts: view.parts.map(({ bindings }) => bindings) };
    } catch (error) {
      return { line: error instanceof ViewError ? error.line : 1, fault: (error as Error).message };
    }
  }

  accept(name: string): void {
    const { proposed } = this;
    if (!proposed) return;
    this.remove(name);
    this.byName.set(name, proposed);
    for (const [at, { template }] of proposed.parts.entries()) this.changes.set(proposed.firstId + at, template);
  }

  remove(name: string): void {
    const { firstId = 0, parts = [] } = this.byName.get(name) ?? {};
    // A template that was never sent to the page needs no removal.
    for (const at of parts.keys()) if (!this.changes.delete(firstId + at)) this.changes.set(firstId + at, null);
    this.byName.delete(name);
  }

  takeChanges(): ViewPatch['templates'] {
    const { changes } = this;
    this.changes = new Map();
    return changes.size > 0 ? [...changes] : undefined;
  }

  describe(names: readonly string[]): AuditedView[] {
    return names.flatMap((name) => {
      const definition = this.byName.get(name);
      if (!definition) return [];
      return { source: definition.source, classes: definition.classes, css: definition.parts[0]?.template.css ?? '' };
    });
  }
}
