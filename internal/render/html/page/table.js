// A table that sorts, searches, and follows the arrow keys.

const pageOfRows = 100;

// tableMemory keeps each table's order and search while other views are shown.
const tableMemory = new Map();

// A column has a title and a cell(row). With a value(row) it sorts; if it is
// numeric it sorts the largest first, and with bar it draws the value too, as a
// part of top or of the largest.
//
// choose(row) follows the highlighted row, and open(row) is a click or Enter.
function table({ name, columns, rows, text, sortBy, chosen, choose, open, nothing }) {
  columns = columns.filter(Boolean);
  const memory = cached(tableMemory, name, () => ({ query: "", column: sortBy, reversed: false }));
  const texts = new Map();
  const textOf = (row) => cached(texts, row, () => text(row).toLowerCase());
  // A link to a row outranks an earlier search.
  if (chosen && !matcher(memory.query)(textOf(chosen))) memory.query = "";
  const tops = columns.map((column) => column.bar && (column.top ?? most(rows, (row) => Math.abs(column.value(row)))));
  const [head, body, foot] = [h("tr"), h("tbody", { onkeydown: onKey }), h(".table-foot", { role: "status" })];
  const search = searchBox(`Search ${name}`, memory.query, find);
  search.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    moveTo(0);
  });
  let shown = [];

  function find(query) {
    search.value = memory.query = query;
    draw();
  }

  function sort(column) {
    memory.reversed = memory.column === column.title && !memory.reversed;
    memory.column = column.title;
    draw();
    head.children[columns.indexOf(column)].firstChild.focus();
  }

  function heading(column) {
    const descending = Boolean(column.numeric) !== memory.reversed;
    const order = memory.column === column.title && (descending ? "descending" : "ascending");
    return h("th", { scope: "col", class: classOf(column), "aria-sort": order, title: column.hint },
      column.value ? h("button", { onclick: () => sort(column) }, column.title) : column.title);
  }

  function classOf(column) {
    return [column.numeric && "numeric", column.wide && "wide", column.minor && "minor", column.spare && "spare"].filter(Boolean).join(" ");
  }

  function draw() {
    const matches = matcher(memory.query);
    shown = rows.filter((row) => !memory.query || matches(textOf(row)));
    const column = columns.find((c) => c.title === memory.column);
    if (column) {
      const collator = new Intl.Collator("en", { numeric: true });
      const compare = column.numeric ? (a, b) => b - a : collator.compare;
      shown.sort((a, b) => (memory.reversed ? -1 : 1) * compare(column.value(a), column.value(b)));
    }
    fill(head, columns.map(heading));
    fill(body);
    extend(pageOfRows);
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

  draw();
  if (choose && chosen === undefined) chosen = shown[0];
  extend(shown.indexOf(chosen) + 1);
  body.children[shown.indexOf(chosen)]?.setAttribute("aria-current", "true");
  const element = h(".card.scroll.table", h("table", { "aria-label": name }, h("thead", head), body), foot);
  requestAnimationFrame(() => reveal(body.querySelector("[aria-current]")));
  return { element, search, find, chosen };
}

// figureColumn shows one number of each row, or nothing where it has none.
function figureColumn(title, value, format, more) {
  return { title, numeric: true, bar: true, value: (row) => value(row) ?? 0, cell: (row) => (value(row) == null ? "" : format(value(row))), ...more };
}

// twoLines is a cell with a quieter second line.
function twoLines(first, ...second) {
  return [h(".first", first), second.some(Boolean) && h(".second", second)];
}
