// Puts the page together: its heading, its figures, and a tab for each view that has something to show.

/** @type {(title: string, value: string, remark: string, look?: string) => HTMLElement} */
const figure = (title, value, remark, look = '') => make(
    'div', 'figure', make('span', 'faint', title), make('b', look, value), make('span', 'faint', remark));

/** @type {() => Content[]} */
function frameFigures() {
  const frames = report.frames;
  if (!frames.count) return [];
  if (frames.sliced)
    return [figure('Time slices', numberInWords(frames.count), `of ${timeInWords(frames.budget_ms)}`)];
  return [
    figure('Frames', numberInWords(frames.count), frames.source ?? ''),
    figure('Median frame', timeInWords(frames.median_ms), `1% low ${timeInWords(frames.low_1_percent_ms)}`),
    figure(
        'Worst frame', timeInWords(frames.worst_ms),
        `${numberInWords(frames.over_budget)} over ${timeInWords(frames.budget_ms)}`,
        frames.over_budget ? 'bad' : 'good'),
  ];
}

function figuresView() {
  const {process, totals, errors, growing} = report;
  const kept = totals.reachable ?? totals.live ?? {bytes: 0, blocks: 0};
  const suppressedErrors =
      totals.suppressed_errors ? `, ${numberInWords(totals.suppressed_errors)} suppressed` : '';
  return make(
      'div', 'figures', ...frameFigures(),
      growing.length > 0 &&
          figure(
              'Growing', bytesInWords(sumOf([...growing, ...data.unlisted.growing], (site) => site.bytes)),
              `at ${
                  countInWords(
                      growing.length + sumOf(data.unlisted.growing, (group) => group.sites), 'site')}`,
              'warn'),
      (process.checked || errors.length > 0) &&
          figure(
              'Errors', numberInWords(totals.errors),
              `in ${countInWords(errors.length, 'place')}${suppressedErrors}`,
              errors.length ? 'bad' : 'good'),
      process.scanned &&
          figure(
              'Lost', totals.lost.blocks ? bytesInWords(totals.lost.bytes) : 'nothing',
              `in ${countInWords(data.leak_count, 'leak')}`, totals.lost.blocks ? 'bad' : 'good'),
      totals.suppressed.blocks > 0 &&
          figure(
              'Suppressed', bytesInWords(totals.suppressed.bytes),
              `in ${countInWords(totals.suppressed.blocks, 'block')}`),
      figure(keptTitle, bytesInWords(kept.bytes), `in ${countInWords(kept.blocks, 'block')}`),
      process.allocations > 0 &&
          figure(
              'Allocations', numberInWords(process.allocations),
              process.peak_bytes ? `at most ${bytesInWords(process.peak_bytes)} at once` : 'over the run'));
}

/** @type {() => {title: string, build: () => HTMLElement}[]} */
function availableTabs() {
  const {advice} = report;
  const flames = [
    {title: 'Lost', weights: [...report.lost, ...data.unlisted.lost]},
    {title: 'Growing', weights: [...report.growing, ...data.unlisted.growing]},
    {title: keptTitle, weights: [...keptSites, ...data.unlisted.kept]},
  ].filter((source) => source.weights.length);
  /** @type {[string, number | undefined, () => HTMLElement][]} */
  const tabs = [
    ['Frames', data.timeline.length, framesView],
    ['Growth', report.growing.length, growthView],
    ['Errors', report.errors.length, errorsView],
    ['Leaks', report.lost.length, leaksView],
    [keptTitle, keptSites.length, keptView],
    ['Flame graph', flames.length, () => flameView(flames)],
    [
      'Advice', advice && advice.frame_allocator.length + advice.pool.length,
      () => adviceView(/** @type {Advice} */ (advice))
    ],
    ['Heap', report.size_classes.length, heapView],
  ];
  return tabs.filter(([, count]) => count).map(([title, , build]) => ({title, build}));
}

// A view is built when it is first shown. The address holds the tab, so that Back and reloading work.
function tabsView() {
  const tabs = availableTabs().map(({title, build}) => {
    const link = Object.assign(make('a', '', title), {href: `#${title.toLowerCase().replace(' ', '-')}`});
    return {link, build, panel: make('section', 'panel')};
  });
  function showCurrent() {
    const current = tabs.find((tab) => tab.link.hash === location.hash) ?? tabs[0];
    tip.hidden = true;
    for (const tab of tabs) {
      mark(tab.link, 'aria-current', tab === current && 'page');
      tab.panel.hidden = tab !== current;
      if (tab === current && !tab.panel.firstChild) fill(tab.panel, tab.build());
    }
  }
  addEventListener('hashchange', showCurrent);
  showCurrent();
  return make('main', '', make('nav', '', ...tabs.map((tab) => tab.link)), ...tabs.map((tab) => tab.panel));
}

function showPage() {
  const program = data.wording.program ?? 'A program';
  document.title = `${program} · poolhall`;
  document.body.append(
      make(
          'header', '', make('h1', '', program),
          make('span', 'faint', `pid ${report.process.pid} ${data.wording.ending}`),
          make('span', 'brand', 'poolhall')),
      ...data.wording.notes.map((note) => make('p', 'note', note)), figuresView(), tabsView(), tip);
}

showPage();
