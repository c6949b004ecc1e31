// The tables of errors, leaks and live blocks.

/** @type {(unlisted: Unlisted[]) => number} */
const siteCountOf = (unlisted) => sumOf(unlisted, (group) => group.sites);

/** @type {(count: number, noun: string) => string | false} */
const unlistedInWords = (count, noun) => count > 0 &&
    `Not listed or searched: ${countInWords(count, `smaller ${noun}`)}. ` +
        'The flame graph counts them, and --json and --csv can list them.';

/** @type {(site: Site) => string} */
function originInWords(site) {
  const [first, last] = [timeInWords(site.first_ms), timeInWords(site.last_ms)];
  if (!site.last_ms) return 'Allocated';
  return `Allocated ${first === last ? first : `from ${first} to ${last}`} into the run`;
}

/** @type {(sites: Amount[]) => string} */
const sitesInWords = (sites) =>
    `${bytesInWords(sumOf(sites, (site) => site.bytes))} at ${countInWords(sites.length, 'site')}`;

/** @type {Column<Site>[]} */
const siteColumns = [
  siteColumn((site) => site.stack),
  wordsColumn('Tag', (site) => site.tag),
  wordsColumn('Thread', (site) => threadInWords(site.thread)),
];

function keptView() {
  return tableView({
    title: report.process.scanned ? 'Never freed, but still pointed to' : 'Live blocks',
    rows: keptSites,
    columns: [
      meterColumn('Bytes', keptSites, (site) => site.bytes), numberColumn('Blocks', (site) => site.blocks),
      ...siteColumns
    ],
    summary: sitesInWords,
    stacks: (site) => [site.stack],
    detail: (site) => [stackView('Allocated', site.stack)],
    aside: unlistedInWords(siteCountOf(data.unlisted.kept), 'site'),
  });
}

/** @type {(head: LostSite, sitesById: Map<number, LostSite>) => Content} */
function heldView(head, sitesById) {
  const rows = head.holds.map((held) => {
    const site = sitesById.get(held.site);
    const label =
        site === head ? 'the same stack, as in a list, tree or cycle' : site && siteLabel(site.stack);
    const from = make('span', '', amountInWords(held), ' from ', label ?? 'a smaller site');
    if (!site || site === head) return make('div', '', from);
    return make('details', '', make('summary', '', from), stackView(originInWords(site), site.stack));
  });
  const others = head.leak.bytes - head.direct.bytes - sumOf(head.holds, (held) => held.bytes);
  return rows.length > 0 &&
      make('div', '', make('h3', '', 'Lost with it'), ...rows,
           others > 0 && `${bytesInWords(others)} from smaller sites`);
}

// The game's own leaks come first, then those inside drivers and system libraries.
function leaksView() {
  const sitesById = new Map(report.lost.map((site) => [site.site, site]));
  const leaks = report.lost.filter((site) => site.leak.blocks)
                    .sort(
                        (one, other) => Number(!!one.system_module) - Number(!!other.system_module) ||
                            other.leak.bytes - one.leak.bytes);
  return tableView({
    title: 'Leaks',
    rows: leaks,
    columns: [
      meterColumn('Lost', leaks, (head) => head.leak.bytes),
      numberColumn('Blocks', (head) => head.leak.blocks), ...siteColumns,
      wordsColumn('Inside', (head) => head.system_module && fileNameOf(head.system_module))
    ],
    summary: (heads) =>
        `${bytesInWords(sumOf(heads, (head) => head.leak.bytes))} in ${countInWords(heads.length, 'leak')}`,
    stacks: (head) => [head.stack, ...head.holds.map((held) => sitesById.get(held.site)?.stack ?? null)],
    detail: (head) =>
        [stackView(`${originInWords(head)}: ${amountInWords(head.direct)}`, head.stack),
         heldView(head, sitesById)],
    aside: unlistedInWords(data.leak_count - leaks.length, 'leak'),
  });
}

function errorsView() {
  return tableView({
    title: 'Errors',
    rows: report.errors,
    columns: [
      numberColumn('Time', (error) => error.time_ms, timeInWords),
      {...wordsColumn('Kind', (error) => error.kind), show: (error) => make('b', 'bad', error.kind)},
      numberColumn('Count', (error) => error.count),
      siteColumn((error) => error[error.blamed] ?? error.stack),
      wordsColumn('Tag', (error) => error.tag),
      wordsColumn('Thread', (error) => threadInWords(error.thread)),
    ],
    summary: (errors) =>
        `${numberInWords(sumOf(errors, (error) => error.count))} in ${countInWords(errors.length, 'place')}`,
    stacks: (error) => [error.stack, error.allocated, error.freed],
    detail: (error) =>
        [make('p', '', error.message),
         stackView(error.noticed ? `Noticed at ${error.noticed}` : 'Noticed', error.stack),
         stackView('Freed', error.freed),
         stackView('Allocated', error.allocated),
  ],
    aside: 'In order of time: the first is often the cause of the rest.',
  });
}
