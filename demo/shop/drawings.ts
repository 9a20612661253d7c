// Every plant is drawn on a 200 by 220 canvas, growing from the middle of its pot's rim.
import { html, type SVGTemplateResult, svg, type TemplateResult } from 'lit';

const DARK = '#23604a';
const MID = '#3a8760';
const LIGHT = '#6fb37a';

type Shape = SVGTemplateResult | Shape[];

const times = (count: number, draw: (index: number) => Shape): Shape =>
  Array.from({ length: count }, (_, i) => draw(i));

function leaf(x: number, y: number, angle: number, length: number, width: number, fill: string): Shape {
  const side = (w: number): string => `${w} ${-length * 0.2} ${w} ${-length * 0.7}`;
  const back = `${-width} ${-length * 0.7} ${-width} ${-length * 0.2}`;
  return svg`<path transform="translate(${x} ${y}) rotate(${angle})" fill=${fill}
    d="M0 0C${side(width)} 0 ${-length}C${back} 0 0" />`;
}

/** A stem that arches sideways by `bend`, with pairs of leaflets that shrink towards its tip. */
function frond(bend: number, height: number, fill: string, pairs: number, size: number, spread: number): Shape {
  const lift = height + Math.abs(bend) * 0.42;
  const leaflets = times(pairs, (index) => {
    const t = 0.22 + (0.78 * (index + 1)) / pairs;
    const x = bend * (0.4 * t + 0.6 * t * t);
    const y = -(2 * t * (1 - t) * lift * 0.8 + t * t * height);
    const slope = Math.atan2(bend * (0.4 + 1.2 * t), (2 - 4 * t) * lift * 0.8 + 2 * t * height);
    const length = size * (1.25 - 0.8 * t);
    const turns = index === pairs - 1 ? [-spread, 0, spread] : [-spread, spread];
    return turns.map((turn) => leaf(x, y, (slope * 180) / Math.PI + turn, length, size * 0.19, fill));
  });
  return svg`<path d="M0 0Q${bend * 0.2} ${-lift * 0.8} ${bend} ${-height}" fill="none" stroke=${fill}
    stroke-width="2" />${leaflets}`;
}

function blade(angle: number, length: number, width: number, fill: string, edge: string, band: string): Shape {
  return svg`<g transform="translate(${angle * 0.4} 6) rotate(${angle})">
    <path d="M${-width * 0.5} 0Q${-width * 1.7} ${-length * 0.55} 0 ${-length}Q${width * 1.7} ${-length * 0.55} ${width * 0.5} 0"
      fill=${fill} stroke=${edge} stroke-width="2" stroke-linejoin="round" />
    ${times(
      5,
      (i) => svg`<path d="M${-width * 0.4} ${-length * (0.22 + i * 0.125)}q${width * 0.4} -3 ${width * 0.8} 0"
      fill="none" stroke=${band} stroke-width="1.8" stroke-linecap="round" />`,
    )}</g>`;
}

function coin(x: number, y: number, radius: number, fill: string): Shape {
  return svg`<path d="M0 4Q${x * 0.1} ${y * 0.8} ${x} ${y}" fill="none" stroke=${LIGHT} stroke-width="2" />
    <circle cx=${x} cy=${y} r=${radius} fill=${fill} /><circle cx=${x * 0.96} cy=${y + 3} r="2" fill="#cfe8b8" />`;
}

function broadLeaf(y: number, angle: number, length: number, fill: string): Shape {
  return svg`${leaf(0, y, angle, length, length * 0.36, fill)}<path transform="translate(0 ${y}) rotate(${angle})"
    d="M0 0V${-length * 0.8}" stroke="#d9a38f" stroke-width="1.2" stroke-linecap="round" />`;
}

function strand(x: number, beads: number): Shape {
  return times(beads, (i) => {
    const cx = x * (1 + 0.35 * Math.min(1, i / 2.5)) + (i % 2 ? 2.4 : -2.4);
    return svg`<circle cx=${cx} cy=${i * 7 - 6} r="4.4" fill=${[MID, LIGHT, DARK][(i + beads) % 3]} />`;
  });
}

function limb(path: string, width: number): Shape {
  return svg`<g fill="none" stroke-linecap="round"><path d=${path} stroke=${MID} stroke-width=${width} />
    <path d=${path} stroke=${LIGHT} stroke-width=${width * 0.4} />
    <path d=${path} stroke="#f4f0d8" stroke-width="2" stroke-dasharray="0 9" /></g>`;
}

const shade = (index: number): string => [DARK, MID, LIGHT][index % 3] as string;

interface Drawing {
  pot: string;
  /** The hue of the wall behind it. */
  hue: number;
  behind: Shape;
  inFront?: Shape;
}

const DRAWINGS: Record<string, Drawing> = {
  'boston-fern': {
    pot: '#c9704b',
    hue: 95,
    behind: [-86, 86, -72, 72, -44, 44, -12, 16].map((bend, i) =>
      frond(bend, [20, 24, 66, 70, 104, 100, 126, 116][i] as number, shade((i >> 1) + 1), 13, 19, 68),
    ),
  },
  'snake-plant': {
    pot: '#5b7c99',
    hue: 40,
    behind: [-19, 20, -9, 10, 0].map((angle, i) =>
      blade(angle, [96, 104, 128, 120, 144][i] as number, 11, i % 4 ? DARK : MID, '#d9c762', LIGHT),
    ),
  },
  'money-plant': {
    pot: '#e9b44c',
    hue: 185,
    behind: [
      [coin(-58, -30, 15, MID), coin(58, -36, 16, DARK), coin(-44, -72, 19, DARK), coin(42, -80, 19, MID)],
      [coin(-4, -108, 20, MID), coin(-20, -40, 14, LIGHT), coin(14, -58, 17, LIGHT)],
    ],
  },
  'candle-cactus': {
    pot: '#c9704b',
    hue: 15,
    behind: [
      [limb('M0-36h-22q-16 0-16-16v-26', 19), limb('M0-54h22q16 0 16-16v-24', 19), limb('M0 0V-108', 31)],
      times(5, (i) => leaf(0, -120, i * 34 - 68, 16, 6, i % 2 ? '#f2a0a8' : '#e5697f')),
    ],
  },
  'rubber-plant': {
    pot: '#41506b',
    hue: 345,
    behind: [
      svg`<path d="M0 4V-104" stroke="#6b4a3a" stroke-width="4" />`,
      times(6, (i) => broadLeaf(-12 - i * 17, (i % 2 ? 1 : -1) * (76 - i * 9), 68 - i * 4, i % 3 ? DARK : MID)),
      leaf(0, -100, -8, 36, 5, '#c75d5d'),
    ],
  },
  'string-of-pearls': {
    pot: '#f3ede0',
    hue: 215,
    behind: svg`<path d="M-36 4 0-128 36 4M0-128v-14" fill="none" stroke="#b08d63" stroke-width="2" />`,
    inFront: [
      times(
        16,
        (i) => svg`<circle cx=${(i % 8) * 8 - 30 + (i >> 3) * 4} cy=${(i >> 3) * 7 - 11} r="4.8" fill=${shade(i)} />`,
      ),
      [strand(-36, 8), strand(-27, 10), strand(-15, 5), strand(9, 4), strand(22, 10), strand(35, 7)],
    ],
  },
  'zz-plant': {
    pot: '#dba08c',
    hue: 150,
    behind: [-56, 58, -24, 22].map((bend, i) =>
      frond(bend, [72, 66, 112, 122][i] as number, i > 1 ? DARK : MID, 6, 31, 48),
    ),
  },
  'zebra-succulent': {
    pot: '#7fa3b0',
    hue: 55,
    behind: [-58, 58, -38, 38, -19, 19, 0].map((angle, i) =>
      blade(angle, 58 + (i >> 1) * 12, 10, i & 2 ? MID : DARK, i & 2 ? DARK : MID, '#f4f0e4'),
    ),
  },
};

export function hueOf(id: string): number {
  return DRAWINGS[id]?.hue ?? 0;
}

export function drawPlant(id: string): TemplateResult {
  const { pot, behind, inFront } = DRAWINGS[id] as Drawing;
  return html`<svg class="plant" viewBox="-100 -152 200 220" aria-hidden="true">
    <ellipse cy="58" rx="46" ry="5" opacity=".12" />
    ${behind}
    <path d="M-34 8h68l-6 43q-1 7-8 7h-40q-7 0-8-7z" fill=${pot} />
    <path d="M-34 8h68l-6 43q-1 7-8 7h-8q8-14 9-42h-54z" opacity=".1" />
    <rect x="-38" y="-1" width="76" height="13" rx="4" fill=${pot} />
    ${inFront}
  </svg>`;
}
