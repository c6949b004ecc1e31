// Sites that keep growing, and sites where an engine allocator would pay.

/** @type {(points: number[]) => HTMLElement} */
function sparkline(points) {
  const canvas = make('canvas', 'spark');
  const top = mostOf(points, Number) || 1;
  keepDrawn(canvas, () => {
    const {pen, width, colour} = surfaceOf(canvas, {first: 0, end: 1});
    const bottom = canvas.clientHeight - 1;
    const line = points.map(
        (bytes, index) => [(index * width) / (points.length - 1), bottom - (bytes / top) * (bottom - 1)]);
    drawArea(pen, line, bottom, colour('live'));
  });
  return canvas;
}

function growthView() {
  const sites = report.growing;
  /** @type {Column<Growth>[]} */
  const overTime = [
    numberColumn('Each second', (site) => site.bytes_per_second ?? 0, bytesInWords),
    numberColumn('From frame', (site) => site.first_frame ?? 0),
    {title: 'Over the run', value: (site) => site.bytes, show: (site) => sparkline(site.points ?? [])},
  ];
  const hasTrends = sites.some((site) => site.points);
  return tableView({
    title: hasTrends ? 'Sites that keep growing' : 'Sites that grew',
    rows: sites,
    columns: [
      ...(hasTrends ? overTime : []), meterColumn(hasTrends ? 'At most' : 'By', sites, (site) => site.bytes),
      numberColumn('Blocks', (site) => site.blocks), siteColumn((site) => site.stack)
    ],
    summary: sitesInWords,
    stacks: (site) => [site.stack],
    detail: (site) => [stackView('Allocated', site.stack)],
    aside: unlistedInWords(siteCountOf(data.unlisted.growing), 'site'),
  });
}

/** @type {<Row extends BusySite>(title: string, rows: Row[], columns: Column<Row>[]) => Content} */
const busySitesView = (title, rows, columns) =>
    rows.length > 0 && tableView({
      title,
      rows,
      columns: [
        meterColumn('Calls a frame', rows, (site) => site.blocks_per_frame, numberInWords), ...columns,
        siteColumn((site) => site.stack)
      ],
      summary: (sites) => countInWords(sites.length, 'site'),
      stacks: (site) => [site.stack],
      detail: (site) => [stackView('Allocated', site.stack)],
      pageRows: 15,
    });

/** @type {(advice: Advice) => HTMLElement} */
const adviceView = (advice) => make(
    'div', '',
    busySitesView(
        'For a frame allocator: every block dies within its frame', advice.frame_allocator,
        [numberColumn('Most in a frame', (site) => site.peak_frame_bytes, bytesInWords)]),
    busySitesView('For a pool: every block has one size', advice.pool, [
      numberColumn('Size', (site) => site.size, bytesInWords), numberColumn('Prewarm', (site) => site.prewarm)
    ]));
