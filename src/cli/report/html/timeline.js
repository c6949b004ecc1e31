// The timeline's controls: zooming, panning and choosing a frame, by pointer or keyboard.

/** @type {(title: string, of: (period: Period) => number, spell: (value: number) => string) => Measure} */
const perFrame = (title, of, spell) => ({title, of: (period) => of(period) / period.frames, spell});

/** @type {() => Measure[]} */
function timelineMeasures() {
  const time = {
    title: 'Frame time',
    of: (/** @type {Period} */ period) => period.longest_ms,
    spell: timeInWords
  };
  return [
    ...(report.frames.sliced ? [] : [{...time, limit: report.frames.budget_ms}]),
    perFrame('Allocations', (period) => period.allocations, numberInWords),
    perFrame('Bytes', (period) => period.allocated_bytes, bytesInWords),
    perFrame('Page faults', (period) => period.faults, numberInWords),
  ];
}

/** @type {(period: Period) => string} */
function periodTitle(period) {
  if (period.frames > 1)
    return `${frameNoun}s ${numberInWords(period.index)} to ${
        numberInWords(period.index + period.frames - 1)}`;
  return isStartUp(period) ? 'Start-up' : `${frameNoun} ${numberInWords(period.index)}`;
}

/**
 * With its sites, if it was kept whole.
 * @type {(frame: number) => Period}
 */
const frameOrPeriod = (frame) =>
    report.frames.worst.find((worst) => worst.index === frame) ?? data.timeline[periodAround(frame)];

/**
 * What a pointer at `frame` means: where many frames share a few pixels, the one that stands out.
 * @type {(frame: number, framesPerPixel: number, measure: Measure) => Period}
 */
function periodNear(frame, framesPerPixel, measure) {
  const REACH_PIXELS = 4;
  const reach = framesPerPixel * REACH_PIXELS < 1 / 2 ? 0 : framesPerPixel * REACH_PIXELS;
  const near = {first: frame - reach, end: frame + reach};
  const candidates = [...markedFramesIn(near), ...periodsIn(near).filter((period) => !isStartUp(period))];
  const exact = frameOrPeriod(Math.floor(frame));
  if (!reach || !candidates.length) return exact;
  const tallest =
      candidates.reduce((best, period) => (measure.of(period) > measure.of(best) ? period : best));
  return tallest.frames > 1 ? tallest : frameOrPeriod(tallest.index);
}

/** @param {(period: Period) => void} onChoice */
function timelineView(onChoice) {
  const FEWEST_FRAMES = 16;
  const DRAG_PIXELS = 4;
  const lastPeriod = data.timeline[data.timeline.length - 1];
  const frameCount = lastPeriod.index + lastPeriod.frames;
  const measures = timelineMeasures();
  /** @type {ChartState} */
  const state = {range: {first: 0, end: frameCount}, measure: measures[0], chosen: null};
  const canvas = Object.assign(make('canvas', 'timeline'), {tabIndex: 0});
  const caption = make('span', 'faint');
  const span = () => state.range.end - state.range.first;
  const framesPerPixel = () => span() / (canvas.clientWidth - CHART.left);
  const frameAt = (/** @type {MouseEvent} */ event) =>
      state.range.first + Math.max(0, event.offsetX - CHART.left) * framesPerPixel();

  function draw() {
    const {first, end} = state.range;
    fill(
        caption, `${frameNoun}s ${numberInWords(Math.floor(first))} to ${numberInWords(Math.ceil(end) - 1)}`);
    choices.forEach(
        (choice, index) => mark(choice, 'aria-pressed', String(measures[index] === state.measure)));
    drawChart(canvas, state);
  }

  /** @type {(first: number, frames: number) => void} */
  function setRange(first, frames) {
    first = Math.max(0, Math.min(first, frameCount - frames));
    state.range = {first, end: Math.min(first + frames, frameCount)};
    draw();
  }

  /**
   * Keeps `pivot` where it is on the screen.
   * @param {number} factor
   * @param {number} [pivot]
   */
  function zoom(factor, pivot) {
    const {first, end} = state.range;
    const chosen = state.chosen?.index ?? -1;
    pivot ??= chosen >= first && chosen < end ? chosen : (first + end) / 2;
    const frames = Math.min(frameCount, Math.max(FEWEST_FRAMES, span() * factor));
    setRange(pivot - ((pivot - first) * frames) / span(), frames);
  }

  /** @param {Period} period */
  function choose(period) {
    state.chosen = period;
    const isInView = period.index + period.frames > state.range.first && period.index < state.range.end;
    setRange(isInView ? state.range.first : period.index - span() / 2, span());
    onChoice(period);
  }

  /** @type {?{x: number, first: number, moved: boolean}} */
  let drag = null;
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    drag = {x: event.clientX, first: state.range.first, moved: false};
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (drag) drag.moved ||= Math.abs(event.clientX - drag.x) > DRAG_PIXELS;
    if (drag?.moved) setRange(drag.first - (event.clientX - drag.x) * framesPerPixel(), span());
    const period = periodNear(frameAt(event), framesPerPixel(), state.measure);
    showTip(event, drag?.moved ? [] : [
      periodTitle(period), `${state.measure.title}: ${state.measure.spell(state.measure.of(period))}`,
      `${bytesInWords(period.live_bytes)} live, ${bytesInWords(period.resident_bytes)} resident`
    ]);
  };
  canvas.onpointerup = (event) => {
    if (drag && !drag.moved) choose(periodNear(frameAt(event), framesPerPixel(), state.measure));
    drag = null;
  };
  canvas.onpointercancel = () => (drag = null);
  canvas.onpointerleave = (event) => showTip(event, []);
  canvas.addEventListener('wheel', (event) => {
    const PIXELS_TO_DOUBLE = 200;
    event.preventDefault();
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
      setRange(state.range.first + event.deltaX * framesPerPixel(), span());
    else
      zoom(2 ** (event.deltaY / PIXELS_TO_DOUBLE), frameAt(event));
  }, {passive: false});
  canvas.onkeydown = (event) => {
    const from = state.chosen ?? data.timeline[0];
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      'ArrowLeft': () => choose(frameOrPeriod(from.index - 1)),
      'ArrowRight': () => choose(frameOrPeriod(from.index + from.frames)),
      '+': () => zoom(1 / 2),
      '-': () => zoom(2),
    };
    if (!event.ctrlKey && !event.altKey && !event.metaKey) actions[event.key]?.();
  };

  const choices = measures.map((measure) => button(measure.title, () => {
                                 state.measure = measure;
                                 draw();
                               }));
  const keys = [['warn', 'budget'], ['text', 'has sites'], ['live', 'live'], ['resident', 'resident']]
                   .slice(Number(report.frames.sliced))
                   .map(([colour, label]) => {
                     const key = make('span', 'key', label);
                     key.style.setProperty('--key', `var(--${colour})`);
                     return key;
                   });
  canvas.ariaLabel =
      'Timeline. Scroll to zoom, drag to move, and click or use the arrow keys to choose a frame.';
  keepDrawn(canvas, draw);
  const controls = make(
      'div', 'bar', ...choices, caption, ...keys, button('+', () => zoom(1 / 2)), button('−', () => zoom(2)),
      button('Reset', () => setRange(0, frameCount)));
  return {element: make('section', 'card', controls, canvas), choose};
}
