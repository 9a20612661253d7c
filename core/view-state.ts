import type { ViewApp, ViewPatch, ViewSnapshot, ViewTemplate, ViewVariable } from './view-wire.js';

function update<Value>(map: Map<number, Value>, id: number, value: Value | null): void {
  if (value === null) map.delete(id);
  else map.set(id, value);
}

/** A copy of a session's variable store. The gateway, the tabs' shared worker and each page keep one. */
export class ViewState {
  readonly templates = new Map<number, ViewTemplate>();
  readonly variables = new Map<number, ViewVariable>();
  readonly life: string;
  readonly stopped?: string;
  revision = 0;
  apps: ViewApp[] = [];
  theme = '';

  constructor(snapshot: ViewSnapshot) {
    this.life = snapshot.life;
    this.stopped = snapshot.stopped;
    this.apply(snapshot);
  }

  /** Leaves the patch as it is, so that several copies can share it. */
  apply(patch: ViewPatch): void {
    this.revision = patch.revision;
    this.apps = patch.apps ?? this.apps;
    this.theme = patch.theme ?? this.theme;
    for (const [id, template] of patch.templates ?? []) update(this.templates, id, template);
    for (const [id, variable] of patch.variables ?? []) {
      update(this.variables, id, variable && { template: variable.template, values: [...variable.values] });
    }
    for (const [id, slot, value] of patch.values ?? []) {
      const values = this.variables.get(id)?.values;
      if (values && slot < values.length) values[slot] = value;
    }
    for (const [id, slot, at, removed, added] of patch.splices ?? []) {
      const values = this.variables.get(id)?.values;
      const list = values?.[slot];
      if (values && Array.isArray(list)) values[slot] = [...list.slice(0, at), ...added, ...list.slice(at + removed)];
    }
  }

  snapshot(): ViewSnapshot {
    const { life, revision, apps, theme, stopped } = this;
    const variables: ViewPatch['variables'] = [];
    for (const [id, { template, values }] of this.variables) variables.push([id, { template, values: [...values] }]);
    return { life, revision, apps, theme, stopped, templates: [...this.templates], variables };
  }
}
