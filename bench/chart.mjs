const WIDTH = 760;
const LABELS = 330;
const ROW = 26;
const TOP = 44;
/** The length of a bar that just meets its target. */
const AT_TARGET = 170;
const LONGEST = 2;

/** How far each result is ahead of its target, as SVG. Longer is better in every row. */
export function drawChart(rows) {
  const targeted = rows.filter(({ target }) => target);
  const height = TOP + targeted.length * ROW + 8;
  const bars = targeted.map(({ work, against, ratio, target, met }, at) => {
    const lead = target.atLeast ? ratio / target.atLeast : target.atMost / ratio;
    const [y, length] = [TOP + at * ROW, Math.round(Math.min(lead, LONGEST) * AT_TARGET)];
    return `  <text x="${LABELS - 10}" y="${y + 13}" text-anchor="end">${work} <tspan fill="#667">÷ ${against}</tspan></text>
  <rect x="${LABELS}" y="${y}" width="${length}" height="17" rx="3" fill="${met ? '#2f7d5b' : '#c2542d'}"/>
  <text x="${LABELS + Math.max(length, AT_TARGET) + 8}" y="${y + 13}">${ratio.toFixed(2)}×${met ? '' : ' (missed)'}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="system-ui, sans-serif" font-size="11.5" fill="#223">
  <title>Each benchmark's result against its target</title>
  <rect width="${WIDTH}" height="${height}" rx="8" fill="#fff"/>
${bars.join('\n')}
  <path d="M${LABELS + AT_TARGET} ${TOP - 12}V${height - 8}" stroke="#223" stroke-dasharray="3 3"/>
  <text x="${LABELS + AT_TARGET}" y="${TOP - 20}" text-anchor="middle">The target. Longer is better.</text>
</svg>
`;
}
