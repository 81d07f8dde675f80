// The Source view: the busiest lines, and a file with figures in its margin.

function sourceView() {
  const scope = currentScope();
  const { m } = scope;
  const pane = h("article.card.scroll.file", { tabindex: -1, "aria-label": "The chosen file" });
  const busy = [...linesOf(scope).values()].filter((line) => line.allocs > 0 || line.bytes > 0 || line.flat > 0);
  const largestSite = (place) => largestFirst(linesOf(scope).get(lineKey(place))?.rows ?? [], (row) => row.allocs)[0];

  // draw shows a place's file, and under that line the site of row. A long file
  // is cut until the reader asks for all of it.
  function draw(place, row, reach = 150) {
    const excerpts = place && m.files.get(fileKey(place));
    if (!excerpts) return fill(pane, empty(place ? `The source of ${pathOf(m, place)} is not in this report.` : "Choose a line to see its file."));
    const marked = row ? marksOf(row.diagnosis, stepsOf(row.diagnosis, row.diagnosis)) : [];
    const near = around(excerpts, place, reach);
    const cut = sum(excerpts, (e) => e.lines.length) - sum(near, (e) => e.lines.length);
    fill(pane, listing(scope, near, { marked, current: place.line, pick, below: (line) => row && line === place.line && inset(row) }),
      cut > 0 && h(".table-foot", h("button", { onclick: () => draw(place, row, cut + 2 * reach) }, `Show the other ${plural(cut, "line")}`)));
    requestAnimationFrame(() => reveal(pane.querySelector(".current"), Boolean(row)));
  }

  function pick(row) {
    remember({ file: fileKey(row.diagnosis), line: row.diagnosis.line });
    draw(row.diagnosis, row);
    pane.querySelector(".inset .why")?.focus({ preventScroll: true });
  }

  function visit(step) {
    if (fileKey(step.place) !== state.file) return;
    pane.querySelector(".current")?.classList.remove("current");
    const line = pane.querySelector(`[data-line="${step.place.line}"]`);
    line?.classList.add("current");
    reveal(line);
  }

  function inset(row) {
    const { diagnosis } = row;
    const others = linesOf(scope).get(lineKey(diagnosis)).rows.filter((other) => other !== row);
    return h(".why", { tabindex: -1 },
      h("p.facts", causeTag(diagnosis.cause), h("code", typesOf(row)), note(`${known(scope, "counts", plural(row.allocs, scope.words.noun))}${scope.per}, ${known(scope, "bytes", size(row.bytes))}${scope.per}`),
        h("a", { href: siteLink(m, diagnosis) }, "Callers and more"), h("button.close", { onclick: () => draw(diagnosis) }, "Close")),
      reasonOf(diagnosis),
      adviceOf(diagnosis),
      waysOf(m, diagnosis, visit),
      others.length > 0 && section("Also on this line", h(".chips", others.map((other) =>
        h("button.chip", { "data-cause": other.diagnosis.cause, onclick: () => pick(other) }, h("code", siteName(other.diagnosis)), note(short(other.allocs)))))));
  }

  function choose(place) {
    remember({ file: fileKey(place), line: place.line });
    draw(place, largestSite(place));
  }

  const asked = m.files.has(state.file) && { ...m.files.get(state.file)[0], line: Number(state.line) || 1 };
  const lines = table({
    name: "lines",
    rows: busy,
    columns: [
      {
        title: "Line", wide: true, value: (line) => where(m, line),
        cell: (line) => twoLines(h("code", lineAt(m, line)?.text.trim() ?? "…"), h("span", `${briefWhere(line)} ${shortName(line.function ?? "")}`)),
      },
      figureColumn(scope.words.column, (line) => line.allocs || null, columnNumber),
      figureColumn("Bytes", (line) => line.bytes || null, columnSize, { minor: scope.hasCPU }),
      scope.hasCPU && figureColumn("CPU", (line) => line.flat || null, cpuShare(scope), { hint: flatHint }),
    ],
    sortBy: scope.hasCPU ? "CPU" : scope.lacks === "counts" ? "Bytes" : scope.words.column,
    text: (line) => `${where(m, line)} ${line.function} ${lineAt(m, line)?.text ?? ""}`,
    chosen: asked ? busy.find((line) => lineKey(line) === lineKey(asked)) ?? null : undefined,
    choose,
    open: () => showPane(pane),
    nothing: nothingIn(scope, "No line of your code allocates."),
  });
  const first = asked || lines.chosen;
  if (first) choose(first);
  else draw();
  return [toolbar(workloadPicker(), sidePicker(), lines.search, note(scopeNote(scope))), split(lines.element, pane)];
}
