import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { ProfileInfo } from '../../../core/profile-wire.js';

/** A select's options for profiles, as people sort them, with the shared ones apart. */
export function profileOptions(
  profiles: readonly ProfileInfo[],
  labels: { own: string; shared: string },
): TemplateResult {
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const sorted = [...profiles].sort((a, b) => compare(a.name, b.name));
  const own = sorted.filter(({ owner }) => owner === 'user');
  const shared = sorted.filter(({ owner }) => owner !== 'user');
  const options = (some: ProfileInfo[]): unknown =>
    repeat(
      some,
      ({ name }) => name,
      ({ name, description }) => html`<option value=${name} title=${description ?? nothing}>${name}</option>`,
    );
  const group = (label: string, some: ProfileInfo[]): unknown =>
    some.length > 0 ? html`<optgroup label=${label}>${options(some)}</optgroup>` : nothing;
  return html`${group(labels.own, own)}${group(labels.shared, shared)}`;
}
