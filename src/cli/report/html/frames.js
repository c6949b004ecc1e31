// The frames: the timeline, the worst of them, and the one that is chosen.

/** @type {(period: Period) => HTMLElement} */
function factsView(period) {
  /** @type {[string, keyof Figures, (value: number) => string][]} */
  const facts = [
    ['Time', 'ms', timeInWords],
    ['On the CPU', 'cpu_ms', timeInWords],
    ['Presenting', 'present_ms', timeInWords],
    ['In slow paths', 'slow_ms', timeInWords],
    ['Page faults', 'faults', numberInWords],
    ['Allocations', 'allocations', numberInWords],
    ['Allocated', 'allocated_bytes', bytesInWords],
    ['Frees', 'frees', numberInWords],
    ['Freed', 'freed_bytes', bytesInWords],
    ['Kept', 'kept_bytes', bytesInWords],
  ];
  return make(
      'dl', 'facts',
      ...facts.map(
          ([title, key, spell]) => make(
              'div', '', make('dt', '', title),
              make(
                  'dd', '', spell(period[key] / period.frames),
                  make('small', 'faint', ` / ${spell(report.frames.ordinary[key])}`)))));
}

/** @type {(frame: WorstFrame) => HTMLElement} */
const culpritsView = (frame) => tableView({
  title: periodTitle(frame),
  rows: frame.sites,
  columns: [
    numberColumn('Allocations', (site) => site.blocks),
    numberColumn('Usually', (site) => site.usual_blocks),
    numberColumn('Bytes', (site) => site.bytes, bytesInWords),
    numberColumn('Frees', (site) => site.frees),
    siteColumn((site) => site.stack),
  ],
  summary: (rows) => `set apart by ${countInWords(rows.length, 'site')}`,
  aside: frame.verdict,
  pageRows: 6,
  stacks: (site) => [site.stack],
  detail: (site) => [stackView('Allocated', site.stack)],
});

/** @type {(period: Period) => Content[]} */
function frameView(period) {
  const worst = report.frames.worst.find((frame) => frame === period);
  const when = `${timeInWords(period.start_ms)} into the run. After each slash, an ordinary ${
      frameNoun.toLowerCase()}.`;
  /** @type {(title: string, remark?: string) => HTMLElement} */
  const card = (title, remark) => make(
      'section', 'card', titleBar(title, make('span', 'faint', when)), make('p', '', remark),
      factsView(period));
  if (worst?.sites.length) return [culpritsView(worst), card('Figures')];
  const mean =
      period.frames > 1 ? `The longest took ${timeInWords(period.longest_ms)}; these are means. ` : '';
  return [card(periodTitle(period), worst?.verdict ?? `${mean}Sites are kept for the worst only.`)];
}

/** @type {(choose: (frame: WorstFrame) => void) => HTMLElement} */
function worstFramesView(choose) {
  const {worst, sliced} = report.frames;
  return tableView({
    title: sliced ? 'Busiest slices' : 'Worst frames',
    rows: worst,
    columns: [
      numberColumn(frameNoun, (frame) => frame.index),
      sliced ? numberColumn('Allocations', (frame) => frame.allocations) :
               numberColumn('Time', (frame) => frame.ms, timeInWords),
      wordsColumn('Cause', (frame) => frame.cause),
      {
        title: 'First site',
        value: (frame) => (frame.sites.length ? leadNameOf(frame.sites[0].stack) : ''),
        show: (frame) => frame.sites.length > 0 && make('span', 'name', leadNameOf(frame.sites[0].stack)),
        look: 'wide',
      },
    ],
    summary: (rows) => numberInWords(rows.length),
    texts: (frame) => [String(frame.index)],
    stacks: (frame) => frame.sites.map((site) => site.stack),
    choose,
    pageRows: 10,
  });
}

function framesView() {
  const chosen = make('div', 'chosen');
  const timeline = timelineView((period) => fill(chosen, ...frameView(period)));
  timeline.choose(report.frames.worst[0] ?? data.timeline[0]);
  return make('div', '', timeline.element, make('div', 'beside', worstFramesView(timeline.choose), chosen));
}
