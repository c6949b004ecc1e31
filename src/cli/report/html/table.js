// A table that can be searched and sorted, and whose rows open. Only the rows on show become elements.

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string} value To sort by. A string is also searched.
 * @property {(row: Row) => Content} [show] By default, the value.
 * @property {"words" | "wide"} [look] Without one, it is set like a number.
 * @property {boolean} [optional] Left out if no row has a value.
 */

/**
 * @template Row
 * @typedef {object} TableSpec
 * @property {string} title
 * @property {Row[]} rows
 * @property {Column<Row>[]} columns
 * @property {(rows: Row[]) => string} summary Of the rows that match the search.
 * @property {(row: Row) => (?number)[]} [stacks] That a search looks into.
 * @property {(row: Row) => string[]} [texts] Likewise.
 * @property {(row: Row) => Content[]} [detail] What a click opens under the row.
 * @property {(row: Row) => void} [choose] Or what a click does.
 * @property {number} [pageRows]
 * @property {string | false} [aside] A remark above the rows.
 */

/**
 * @type {<Row>(title: string, value: (row: Row) => number, spell?: (value: number) => string) =>
 *     Column<Row>}
 */
const numberColumn = (title, value, spell = numberInWords) =>
    ({title, value, show: (row) => spell(value(row))});

/**
 * @type {<Row>(title: string, rows: Row[], value: (row: Row) => number, spell?: (value: number) => string)
 *     => Column<Row>}
 */
function meterColumn(title, rows, value, spell = bytesInWords) {
  const most = mostOf(rows, value);
  return {title, value, show: (row) => meter(spell(value(row)), value(row), most)};
}

/** @type {<Row>(title: string, part: (row: Row) => number, whole: (row: Row) => number) => Column<Row>} */
const shareColumn = (title, part, whole) => ({
  title,
  value: (row) => part(row) / whole(row) || 0,
  show: (row) => whole(row) > 0 && meter(percentInWords(part(row), whole(row)), part(row), whole(row)),
});

/** @type {<Row>(title: string, value: (row: Row) => ?string) => Column<Row>} */
const wordsColumn = (title, value) =>
    ({title, value: (row) => value(row) ?? '', look: 'words', optional: true});

/** @type {<Row>(stackOf: (row: Row) => number) => Column<Row>} */
const siteColumn = (stackOf) => ({
  title: 'Site',
  value: (row) => leadNameOf(stackOf(row)),
  show: (row) => siteLabel(stackOf(row)),
  look: 'wide',
});

/** @type {<Row>(spec: TableSpec<Row>, words: string[]) => Row[]} */
function rowsMatching(spec, words) {
  return words.reduce((rows, word) => {
    const stackMatches = stackMatcher(word);
    return rows.filter(
        (row) => spec.stacks?.(row).some(stackMatches) ||
            spec.texts?.(row).some((text) => text.includes(word)) ||
            spec.columns.some(
                (column) => column.look && String(column.value(row)).toLowerCase().includes(word)));
  }, spec.rows);
}

/** @type {<Row>(spec: TableSpec<Row>, columns: Column<Row>[], row: Row) => HTMLElement} */
function tableRow(spec, columns, row) {
  const cells =
      columns.map((column) => make('td', column.look ?? '', column.show?.(row) ?? String(column.value(row))));
  const line = make('tr', '', ...cells);
  if (!spec.detail && !spec.choose) return line;
  line.tabIndex = 0;
  line.onkeydown = (event) => void (event.key === 'Enter' && line.click());
  line.onclick = () => {
    if (!spec.detail) return spec.choose?.(row);
    const wasOpen = line.getAttribute('aria-expanded') === 'true';
    line.setAttribute('aria-expanded', String(!wasOpen));
    if (wasOpen) return line.nextElementSibling?.remove();
    return line.after(
        make('tr', 'detail', Object.assign(make('td', '', ...spec.detail(row)), {colSpan: cells.length})));
  };
  return line;
}

/**
 * @template Row
 * @param {TableSpec<Row>} spec
 */
function tableView(spec) {
  const pageRows = spec.pageRows ?? 100;
  const columns = spec.columns.filter((column) => !column.optional || spec.rows.some(column.value));
  const body = make('tbody', '');
  const summary = make('span', 'faint');
  const more = button('Show more', showMore, 'more');
  let matching = spec.rows;
  let ordered = matching;
  let shownCount = 0;
  /** @type {?{column: Column<Row>, sign: number}} */
  let order = null;

  function showMore() {
    body.append(
        ...ordered.slice(shownCount, shownCount + pageRows).map((row) => tableRow(spec, columns, row)));
    shownCount += pageRows;
    more.hidden = shownCount >= ordered.length;
  }

  function refresh() {
    ordered = matching;
    if (order) {
      const {column, sign} = order;
      const keyed = matching.map((row) => ({row, key: column.value(row)}));
      keyed.sort((one, other) => sign * (Number(one.key > other.key) - Number(one.key < other.key)));
      ordered = keyed.map(({row}) => row);
    }
    fill(summary, spec.summary(matching));
    fill(body);
    shownCount = 0;
    showMore();
  }

  const heads =
      columns.map((column) => make('th', column.look ?? '', button(column.title, () => sortBy(column))));

  /** @param {Column<Row>} column */
  function sortBy(column) {
    order = {column, sign: order?.column === column ? -order.sign : column.look ? 1 : -1};
    const direction = order.sign > 0 ? 'ascending' : 'descending';
    heads.forEach((head, index) => mark(head, 'aria-sort', columns[index] === column && direction));
    refresh();
  }

  const search = searchBox((words) => {
    matching = rowsMatching(spec, words);
    refresh();
  });
  refresh();
  return make(
      'section', 'card', titleBar(spec.title, summary, search), spec.aside && make('p', 'aside', spec.aside),
      make('table', '', make('thead', '', make('tr', '', ...heads)), body), more);
}
