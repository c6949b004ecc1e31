// Draws a range of frames: one measure as bars, and under it the memory as lines.

/**
 * @typedef {{title: string, of: (period: Period) => number, spell: (value: number) => string, limit?:
 * number}} Measure
 * @typedef {{first: number, end: number}} FrameRange Either end may lie inside a frame.
 * @typedef {{range: FrameRange, measure: Measure, chosen: ?Period}} ChartState
 * @typedef {{pen: CanvasRenderingContext2D, width: number, colour: (name: string) => string,
 *   xOf: (frame: number) => number}} Surface
 */

// In CSS pixels. page.css gives the canvas its height.
const CHART = {
  left: 72,
  barsTop: 12,
  barsBottom: 168,
  linesTop: 188,
  linesBottom: 264,
  labels: 280
};

/** @type {(period: Period) => boolean} */
const isStartUp = (period) => period.index === 0 && !report.frames.sliced;

/**
 * The position in the timeline of the period that holds `frame`.
 * @type {(frame: number) => number}
 */
function periodAround(frame) {
  let [low, high] = [0, data.timeline.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (data.timeline[middle].index <= frame)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}

/** @type {(range: FrameRange) => Period[]} */
const periodsIn = (range) =>
    data.timeline.slice(periodAround(range.first), periodAround(Math.ceil(range.end) - 1) + 1);

/**
 * Those that have something to show.
 * @type {(range: FrameRange) => WorstFrame[]}
 */
const markedFramesIn = (range) => report.frames.worst.filter(
    (frame) => frame.sites.length && frame.index + 1 > range.first && frame.index < range.end);

/**
 * The least of 1, 2, 5, 10, 20... that is at least `value`.
 * @type {(value: number) => number}
 */
function roundStep(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return power * ([1, 2, 5].find((digit) => digit * power >= value) ?? 10);
}

/**
 * Clears the canvas and sizes it for the screen.
 * @type {(canvas: HTMLCanvasElement, range: FrameRange) => Surface}
 */
function surfaceOf(canvas, range) {
  const {clientWidth: width, clientHeight: height} = canvas;
  Object.assign(canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const style = getComputedStyle(canvas);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${style.fontFamily}`;
  pen.textBaseline = 'middle';
  const xOf = (/** @type {number} */ frame) =>
      CHART.left + ((frame - range.first) / (range.end - range.first)) * (width - CHART.left);
  return {pen, width, colour: (name) => style.getPropertyValue(`--${name}`), xOf};
}

/** @type {(surface: Surface, y: number, label: string) => void} */
function drawGridLine({pen, width, colour}, y, label) {
  pen.fillStyle = colour('rule');
  pen.fillRect(CHART.left, Math.round(y), width, 1);
  pen.fillStyle = colour('faint');
  pen.textAlign = 'right';
  pen.fillText(label, CHART.left - 8, y);
}

/**
 * Keeps what `draw` does off the labels.
 * @type {(surface: Surface, draw: () => void) => void}
 */
function insidePlot({pen, width}, draw) {
  pen.save();
  pen.beginPath();
  pen.rect(CHART.left, 0, width, CHART.linesBottom + 1);
  pen.clip();
  draw();
  pen.restore();
}

/** @type {(surface: Surface, period: Period, top: number, bottom: number) => void} */
function fillPeriod({pen, xOf}, period, top, bottom) {
  const GAP_FROM_WIDTH = 4;
  const left = Math.floor(xOf(period.index));
  const width = Math.floor(xOf(period.index + period.frames)) - left;
  pen.fillRect(left, top, width >= GAP_FROM_WIDTH ? width - 1 : Math.max(width, 1), bottom - top);
}

/**
 * Puts a dot over each point, unless an earlier dot is in the way.
 * @type {(surface: Surface, points: number[][]) => void}
 */
function drawDots({pen, colour}, points) {
  const RADIUS = 2;
  /** @type {number[]} */
  const taken = [];
  pen.fillStyle = colour('text');
  for (const [x, y] of points) {
    if (taken.some((other) => Math.abs(other - x) < 4 * RADIUS)) continue;
    taken.push(x);
    pen.beginPath();
    pen.arc(x, y - 3 * RADIUS, RADIUS, 0, 2 * Math.PI);
    pen.fill();
  }
}

/** @type {(surface: Surface, state: ChartState, periods: Period[]) => void} */
function drawBars(surface, {range, measure}, periods) {
  const {pen, colour, xOf} = surface;
  const marked = markedFramesIn(range);
  const played = [...periods.filter((period) => !isStartUp(period)), ...marked];
  const top = Math.max(mostOf(played, measure.of), 1.2 * (measure.limit ?? 0)) || 1;
  // A scale of square roots leaves ordinary frames visible beside a hitch a hundred times as long.
  const yOf = (/** @type {number} */ value) =>
      CHART.barsBottom - Math.sqrt(Math.min(value / top, 1)) * (CHART.barsBottom - CHART.barsTop);
  const isOver = (/** @type {Period} */ period) => measure.of(period) > (measure.limit ?? Infinity);
  for (const value of [top, top / 4, top / 16, 0])
    drawGridLine(surface, yOf(value), value ? measure.spell(value) : '0');
  insidePlot(surface, () => {
    /** @type {[string, Period[]][]} */
    const layers = [['rule', periods.filter(isStartUp)], ['calm', played], ['bad', played.filter(isOver)]];
    for (const [name, layer] of layers) {
      pen.fillStyle = colour(name);
      for (const period of layer) fillPeriod(surface, period, yOf(measure.of(period)), CHART.barsBottom);
    }
    pen.fillStyle = colour('warn');
    for (let x = CHART.left; measure.limit && x < surface.width; x += 8)
      pen.fillRect(x, Math.round(yOf(measure.limit)), 4, 1);
    drawDots(surface, marked.map((frame) => [xOf(frame.index + 0.5), yOf(measure.of(frame))]));
  });
}

/**
 * Draws a line with a tint under it.
 * @type {(pen: CanvasRenderingContext2D, points: number[][], bottom: number, colour: string) => void}
 */
function drawArea(pen, points, bottom, colour) {
  const TINT = 0.13;
  if (!points.length) return;
  Object.assign(pen, {strokeStyle: colour, fillStyle: colour, lineWidth: 1.5, lineJoin: 'round'});
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
  pen.lineTo(points[points.length - 1][0], bottom);
  pen.lineTo(points[0][0], bottom);
  pen.globalAlpha = TINT;
  pen.fill();
  pen.globalAlpha = 1;
}

/** @type {(surface: Surface, periods: Period[]) => void} */
function drawMemory(surface, periods) {
  const top = mostOf(periods, (period) => Math.max(period.live_bytes, period.resident_bytes)) || 1;
  const yOf = (/** @type {number} */ bytes) =>
      CHART.linesBottom - (bytes / top) * (CHART.linesBottom - CHART.linesTop);
  for (const bytes of [top, top / 2, 0]) drawGridLine(surface, yOf(bytes), bytes ? bytesInWords(bytes) : '0');
  insidePlot(surface, () => {
    for (const name of /** @type {const} */ (['resident', 'live'])) {
      // The highest in each column of pixels.
      /** @type {Map<number, number>} */
      const columns = new Map([[CHART.left, periods[0][`${name}_bytes`]]]);
      for (const period of periods) {
        const x = Math.max(CHART.left, Math.round(surface.xOf(period.index + period.frames)));
        columns.set(x, Math.max(columns.get(x) ?? 0, period[`${name}_bytes`]));
      }
      drawArea(
          surface.pen, [...columns].map(([x, bytes]) => [x, yOf(bytes)]), CHART.linesBottom,
          surface.colour(name));
    }
  });
}

/** @type {(surface: Surface, range: FrameRange) => void} */
function drawFrameNumbers({pen, width, colour, xOf}, range) {
  const LABEL_WIDTH = 90;
  const step =
      roundStep(((range.end - range.first) * LABEL_WIDTH) / Math.max(width - CHART.left, LABEL_WIDTH));
  const stepMs = step * report.frames.median_ms;
  const decimals = [1000, 100, 10].filter((ms) => stepMs < ms).length;
  pen.fillStyle = colour('faint');
  pen.textAlign = 'left';
  pen.fillText(frameNoun, 0, CHART.labels);
  pen.fillText('Time', 0, CHART.labels + 13);
  pen.textAlign = 'center';
  for (let label = 0; label * LABEL_WIDTH < width; label++) {
    const frame = (Math.ceil(range.first / step) + label) * step;
    const x = xOf(frame + 0.5);
    if (x > width - LABEL_WIDTH / 4) break;
    const period = data.timeline[periodAround(frame)];
    const ms = period.start_ms + (period.ms * (frame - period.index)) / period.frames;
    pen.fillText(numberInWords(frame), x, CHART.labels);
    pen.fillText(clockInWords(ms, decimals), x, CHART.labels + 13);
  }
}

/** @type {(canvas: HTMLCanvasElement, state: ChartState) => void} */
function drawChart(canvas, state) {
  const surface = surfaceOf(canvas, state.range);
  const periods = periodsIn(state.range);
  insidePlot(surface, () => {
    if (!state.chosen) return;
    const [left, right] = [state.chosen.index, state.chosen.index + state.chosen.frames].map(surface.xOf);
    Object.assign(surface.pen, {fillStyle: surface.colour('text'), globalAlpha: 0.1});
    surface.pen.fillRect(left - 4, 0, right - left + 8, CHART.linesBottom);
  });
  drawBars(surface, state, periods);
  drawMemory(surface, periods);
  drawFrameNumbers(surface, state.range);
}

/**
 * Draws now and whenever the size or the colours change.
 * @type {(canvas: HTMLCanvasElement, draw: () => void) => void}
 */
function keepDrawn(canvas, draw) {
  new ResizeObserver(draw).observe(canvas);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
}
