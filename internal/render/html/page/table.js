// A table that sorts, searches, and follows the arrow keys.

const pageOfRows = 100;

// A column has a title and a cell(row). With a value(row) it sorts; if it is
// numeric it sorts the largest first, and with bar it draws the value too, as a
// part of top or of the largest. Its unit follows the title.
//
// choose(row) follows the highlighted row, and open(row) is a click or Enter.
// The first row is chosen unless chosen is another, or null for none. The state
// holds the search as find, and the order as sort: a title, after "-" if reversed.
function table({ name, columns, rows, text, sortBy, chosen, choose, open, nothing }) {
  columns = columns.filter(Boolean);
  const orderOf = (sort) => ({ column: columns.find((c) => c.value && c.title === sort?.replace(/^-/, "")), reversed: Boolean(sort?.startsWith("-")) });
  let order = orderOf(orderOf(state.sort).column ? state.sort : sortBy);
  const texts = new Map();
  const textOf = (row) => cached(texts, row, () => text(row).toLowerCase());
  // A link to a row outranks an earlier search.
  if (chosen && state.find && !matcher(state.find)(textOf(chosen))) remember({ find: "" });
  const tops = columns.map((column) => column.bar && (column.top ?? most(rows, (row) => Math.abs(column.value(row)))));
  const [head, body, foot] = [h("tr"), h("tbody", { onkeydown: onKey }), h(".table-foot", { role: "status" })];
  const search = searchBox(`Search ${name}`, state.find, find);
  search.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    moveTo(0);
  });
  let shown = [];

  function find(query) {
    remember({ find: query });
    if (search.value !== query) search.value = query;
    draw();
  }

  function sort(column) {
    const fields = { sort: (order.column === column && !order.reversed ? "-" : "") + column.title };
    remember(fields);
    relink(fields, state.view);
    order = orderOf(fields.sort);
    draw();
    head.children[columns.indexOf(column)].firstChild.focus();
  }

  function heading(column) {
    const descending = Boolean(column.numeric) !== order.reversed;
    const title = [column.title, column.unit && h("span", column.unit)];
    const sorted = order.column === column && (descending ? "descending" : "ascending");
    return h("th", { scope: "col", class: classOf(column), "aria-sort": sorted, title: column.hint },
      column.value ? h("button", { onclick: () => sort(column) }, title) : title);
  }

  function classOf(column) {
    return [column.numeric && "numeric", column.wide && "wide", column.minor && "minor", column.spare && "spare"].filter(Boolean).join(" ");
  }

  function draw(toChosen) {
    const matches = matcher(state.find ?? "");
    shown = rows.filter((row) => !state.find || matches(textOf(row)));
    const { column, reversed } = order;
    if (column) {
      const collator = new Intl.Collator("en", { numeric: true });
      const compare = column.numeric ? (a, b) => b - a : collator.compare;
      shown.sort((a, b) => (reversed ? -1 : 1) * compare(column.value(a), column.value(b)));
    }
    if (choose && chosen !== null && !shown.includes(chosen)) choose((chosen = shown[0]));
    fill(head, columns.map(heading));
    fill(body);
    extend(Math.max(pageOfRows, toChosen ? shown.indexOf(chosen) + 1 : 0));
    const current = body.querySelector("[aria-current]") ?? body.firstChild;
    if (current) current.tabIndex = 0;
  }

  // Rows are added a page at a time, so that thousands cost nothing.
  function extend(length) {
    for (const row of shown.slice(body.childElementCount, length)) {
      const tr = h("tr", { tabindex: -1, "aria-current": row === chosen && "true" }, columns.map((column, i) => h("td", {
        class: classOf(column),
        style: tops[i] ? { "--bar": Math.abs(column.value(row)) / tops[i] } : null,
      }, column.cell(row))));
      tr.addEventListener("click", (event) => {
        if (event.target.closest("a")) return;
        moveTo(tr.sectionRowIndex);
        open(row);
      });
      body.append(tr);
    }
    const left = shown.length - body.childElementCount;
    const none = rows.length ? `No ${name} match the search.` : nothing;
    fill(foot, shown.length === 0 && empty(none),
      left > 0 && h("button", { onclick: () => moveTo(body.childElementCount) }, `Show more (${number(left)} left)`));
  }

  function moveTo(index) {
    if (shown.length === 0) return;
    index = Math.max(0, Math.min(index, shown.length - 1));
    if (index >= body.childElementCount) extend(index + pageOfRows);
    for (const tr of body.querySelectorAll("[tabindex='0']")) tr.tabIndex = -1;
    const tr = body.children[index];
    tr.tabIndex = 0;
    tr.focus();
    if (!choose || chosen === shown[index]) return;
    body.querySelector("[aria-current]")?.removeAttribute("aria-current");
    tr.setAttribute("aria-current", "true");
    choose((chosen = shown[index]));
  }

  function onKey(event) {
    const at = event.target.sectionRowIndex;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -at, End: body.childElementCount - 1 - at }[event.key];
    if (at === undefined || (step === undefined && event.key !== "Enter")) return;
    event.preventDefault();
    moveTo(at + (step ?? 0));
    if (event.key === "Enter") open(shown[at]);
  }

  draw(true);
  const element = h(".card.scroll.table", h("table", { "aria-label": name }, h("thead", head), body), foot);
  requestAnimationFrame(() => reveal(body.querySelector("[aria-current]")));
  return { element, search, find };
}

// figureColumn shows one number of each row, or nothing where it has none.
function figureColumn(title, value, format, more) {
  return { title, numeric: true, bar: true, value: (row) => value(row) ?? 0, cell: (row) => (value(row) == null ? "" : format(value(row))), ...more };
}

// rateColumn shows a figure of rows that each have ops or not. The unit is in the
// heading if all have, and otherwise in the cells of those that have.
function rateColumn(column, rows, isPerOp) {
  if (rows.every(isPerOp)) return { ...column, unit: "/op" };
  const withUnit = (cell, row) => [cell, cell && isPerOp(row) && h("span.unit", "/op")];
  return { ...column, cell: (row) => withUnit(column.cell(row), row) };
}

// twoLines is a cell with a quieter second line.
function twoLines(first, ...second) {
  return [h(".first", { title: first.textContent }, first), second.some(Boolean) && h(".second", second)];
}
