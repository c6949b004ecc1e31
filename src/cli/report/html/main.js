// Puts the page together: its heading, its figures, and a tab for each view that has something to show.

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
    ['Heap', report.size_classes.length + report.allocators.length, heapView],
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
