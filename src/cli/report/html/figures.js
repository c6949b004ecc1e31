// The row of totals under the heading.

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

/** @type {() => Content} */
function growthFigure() {
  const bytes = sumOf([...report.growing, ...data.unlisted.growing], (site) => site.bytes);
  const sites = report.growing.length + siteCountOf(data.unlisted.growing);
  return sites > 0 && figure('Growing', bytesInWords(bytes), `at ${countInWords(sites, 'site')}`, 'warn');
}

/** @type {() => Content} */
function errorsFigure() {
  const {errors, suppressed_errors: suppressed} = report.totals;
  const places = errors ? `in ${countInWords(report.errors.length, 'place')}` : 'found';
  const remark = suppressed ? `${places}, ${numberInWords(suppressed)} suppressed` : places;
  if (errors) return figure('Errors', numberInWords(errors), remark, 'bad');
  return report.process.checked && figure('Errors', 'none', remark, 'good');
}

/** @type {() => Content} */
function lostFigure() {
  const {lost} = report.totals;
  if (!report.process.scanned) return null;
  if (!lost.blocks) return figure('Lost', 'nothing', 'no leaks', 'good');
  return figure('Lost', bytesInWords(lost.bytes), `in ${countInWords(data.leak_count, 'leak')}`, 'bad');
}

/** @type {(title: string, size?: Amount) => Content} */
const amountFigure = (title, size) =>
    !!size?.blocks && figure(title, bytesInWords(size.bytes), `in ${countInWords(size.blocks, 'block')}`);

/** @type {() => Content} */
function allocationsFigure() {
  const {allocations, peak_bytes: peak} = report.process;
  const remark = peak ? `at most ${bytesInWords(peak)} at once` : 'over the run';
  return allocations > 0 && figure('Allocations', numberInWords(allocations), remark);
}

function figuresView() {
  const {suppressed, reachable, live} = report.totals;
  return make(
      'div', 'figures', ...frameFigures(), growthFigure(), errorsFigure(), lostFigure(),
      amountFigure('Suppressed', suppressed), amountFigure(keptTitle, reachable ?? live),
      allocationsFigure());
}
