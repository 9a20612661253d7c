import { all, frame } from './harness.js';

declare const axe: typeof import('axe-core');

const WCAG_22_AA = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'];

/** Fails on any WCAG 2.2 AA violation in what is mounted, on a light page or a dark one. Chromium only. */
export async function expectAccessible(): Promise<void> {
  // axe judges the markup and its colours, which are the same in both, and takes much of Firefox's run.
  if (navigator.userAgent.includes('Firefox')) return;
  await import('axe-core/axe.min.js');
  const { style } = document.documentElement;
  try {
    for (const scheme of ['light', 'dark']) {
      style.colorScheme = scheme;
      // axe takes the page for white unless it has a background of its own.
      style.background = 'Canvas';
      await frame();
      for (const animation of all('*').flatMap((element) => element.shadowRoot?.getAnimations() ?? [])) {
        if (animation.effect?.getComputedTiming().endTime !== Number.POSITIVE_INFINITY) animation.finish();
      }
      const { violations } = await axe.run('main', {
        runOnly: WCAG_22_AA,
        resultTypes: ['violations'],
      });
      const faults = violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`),
      );
      if (faults.length) throw new Error(`axe, on a ${scheme} page:\n${faults.join('\n')}`);
    }
  } finally {
    style.colorScheme = style.background = '';
  }
}
