// All that a view may hold. The gateway checks a definition with these, to tell its author what is wrong; the page
// checks again as it builds each node, bound values included, and that check is the guard.

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

const HTML_TAGS = words(`a abbr address article aside b bdi blockquote br button caption cite code col colgroup
  datalist dd del details dfn div dl dt em fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr i
  img input ins kbd label legend li main mark menu meter nav ol optgroup option output p pre progress q s samp search
  section select small span strong sub summary sup table tbody td textarea tfoot th thead time tr u ul var wbr`);

export const SVG_TAGS = words('svg g path rect circle ellipse line polyline polygon text tspan title');

/** Toolbay's elements that only show and edit what they are given. None is given a gateway or a token. */
const ELEMENT_ATTRIBUTES: ReadonlyMap<string, ReadonlySet<string>> = new Map([
  ['tool-form', words('schema view')],
  ['tool-result', words('result format')],
  ['tool-call', words('tool arguments status progress result error duration')],
]);

/** These act for the user, so they are shown above the view, where its styles do not reach. */
export const PICKER_TAGS = words('tools-popover tools-panel');

const ATTRIBUTES = words(`alt autofocus checked class cols colspan datetime dir disabled enterkeyhint for headers
  height hidden high id inputmode label lang list low max maxlength min minlength multiple name novalidate open optimum
  pattern placeholder readonly required reversed role rows rowspan scope selected size span spellcheck start step style
  tabindex title type value width wrap`);

const SVG_ATTRIBUTES = words(`class id role style tabindex viewBox preserveAspectRatio width height x y x1 y1 x2 y2
  cx cy r rx ry dx dy d points pathLength transform opacity fill fill-opacity fill-rule stroke stroke-width
  stroke-opacity stroke-linecap stroke-linejoin stroke-dasharray stroke-dashoffset text-anchor dominant-baseline
  font-size font-weight vector-effect`);

/** No `password`: a browser could fill it with what the user saved for the gateway's own sign-in. */
const INPUT_TYPES = words(`text search email tel url number range date time datetime-local month week color checkbox
  radio button submit reset`);

const CSS_FUNCTIONS = words(`var calc min max clamp round mod abs minmax repeat fit-content rgb rgba hsl hsla hwb lab
  lch oklab oklch color color-mix light-dark linear-gradient radial-gradient conic-gradient repeating-linear-gradient
  repeating-radial-gradient repeating-conic-gradient translate translatex translatey translatez translate3d scale
  scalex scaley rotate rotatex rotatey rotatez skew skewx skewy matrix perspective cubic-bezier steps linear blur
  brightness contrast drop-shadow grayscale hue-rotate invert opacity saturate sepia inset circle ellipse polygon rect
  counter counters attr not is where has dir lang nth-child nth-last-child nth-of-type nth-last-of-type part media
  supports container`);

const CSS_AT_RULES = words('media supports container keyframes layer starting-style');
const CSS_WORD = /(@?)([\w\u0080-\uffff-]+)(\(?)/g;
const INLINE_IMAGE = /^data:image\/(?:png|jpeg|gif|webp|avif|svg\+xml)[;,]/;
const APP_PATH = /^\/(?:[\w-]+(?:\/[\w-]+)*)?$/;

export function isAppPath(path: string): boolean {
  return path.length <= 200 && APP_PATH.test(path);
}

export function findTagFault(tag: string): string | undefined {
  if (HTML_TAGS.has(tag) || SVG_TAGS.has(tag) || ELEMENT_ATTRIBUTES.has(tag) || PICKER_TAGS.has(tag)) return undefined;
  const ours = [...ELEMENT_ATTRIBUTES.keys(), ...PICKER_TAGS].join(', ');
  if (tag.includes('-')) return `<${tag}> is not allowed in a view. Of Toolbay's elements it may use ${ours}`;
  if (tag === 'script') return '<script> is not allowed in a view. Put the logic in a method of the presenter';
  return `<${tag}> is not allowed in a view. Use plain HTML or simple SVG shapes`;
}

/** Without escapes, a function or an at-rule can only be written as it is spelled, so reading the words is enough. */
export function findCssFault(css: string): string | undefined {
  if (css.includes('\\')) return 'CSS in a view cannot hold a backslash. Write the character itself';
  for (const [, at, written = '', call] of css.matchAll(CSS_WORD)) {
    const word = written.toLowerCase();
    if (at && !CSS_AT_RULES.has(word)) return `CSS in a view cannot use @${word}`;
    if (call && !CSS_FUNCTIONS.has(word)) return `CSS in a view cannot use ${word}(), and can load nothing`;
    // Its list is drawn above the whole page, in the view's styles.
    if (word === 'base-select') return 'CSS in a view cannot use base-select';
  }
  return undefined;
}

export function findAttributeFault(tag: string, name: string): string | undefined {
  if (PICKER_TAGS.has(tag)) return `<${tag}> takes no attributes in a view`;
  const isAllowed =
    (SVG_TAGS.has(tag) ? SVG_ATTRIBUTES : ATTRIBUTES).has(name) ||
    /^(?:aria|data)-[a-z][a-z\d-]*$/.test(name) ||
    ELEMENT_ATTRIBUTES.get(tag)?.has(name) ||
    (tag === 'a' && name === 'href') ||
    (tag === 'img' && name === 'src');
  if (isAllowed) return undefined;
  const instead = name.startsWith('on') ? `. Use ui-on-${name.slice(2)} with Lua` : '';
  return `the attribute "${name}" is not allowed on <${tag}> in a view${instead}`;
}

/** For an attribute that is allowed. */
export function findValueFault(tag: string, name: string, value: string): string | undefined {
  if (name === 'style' || name === 'fill' || name === 'stroke') return findCssFault(value);
  if (name === 'href' && !isAppPath(value)) return 'a link can only lead to the path of an app, such as "/todo"';
  if (name === 'src' && !INLINE_IMAGE.test(value)) return 'an image must be inline, as "data:image/png;base64,…"';
  if (name === 'type' && tag === 'input' && !INPUT_TYPES.has(value.toLowerCase())) {
    return `an input's type must be one of ${[...INPUT_TYPES].join(', ')}`;
  }
  return undefined;
}
