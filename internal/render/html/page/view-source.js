// The Source view: the busiest lines, and a file with figures in its margin.
// The state has the file and the line, and the site whose explanation is open.

function sourceView() {
  const scope = currentScope();
  const { m } = scope;
  const pane = h("article.card.scroll.file", { tabindex: -1, "aria-label": "The chosen file" });
  const busy = [...linesOf(scope).values()].filter((line) => line.allocs > 0 || line.bytes > 0 || line.flat > 0);
  const largestSite = (place) => largestFirst(linesOf(scope).get(lineKey(place))?.rows ?? [], (row) => row.allocs)[0];
  const textOf = (line) => `${where(m, line)} ${line.function} ${lineAt(m, line)?.text ?? ""}`;
  const fieldsOf = (place, row) => ({ file: place && fileKey(place), line: place?.line, ...siteFields(row?.diagnosis) });

  // draw shows a place's file, and explains the site of row under its own line, or
  // else under the place. A long file is cut until the reader asks for all of it.
  function draw(place, row) {
    remember(fieldsOf(place, row));
    const excerpts = place && m.files.get(fileKey(place));
    if (!excerpts) return fill(pane, empty(place ? `The source of ${pathOf(m, place)} is not in this report.` : "Choose a line to see its file."));
    const marked = row ? marksOf(row.diagnosis, stepsOf(row.diagnosis, row.diagnosis)) : [];
    const near = state.whole ? excerpts : around(excerpts, place, 150);
    const cut = sum(excerpts, (e) => e.lines.length) - sum(near, (e) => e.lines.length);
    const isListed = (at) => fileKey(at) === fileKey(place) && near.some((e) => e.line <= at.line && at.line < e.line + e.lines.length);
    const under = row && (isListed(row.diagnosis) ? row.diagnosis : place).line;
    fill(pane, listing(scope, near, { marked, current: place.line, pick, below: (line) => line === under && inset(row, isListed) }),
      cut > 0 && h(".table-foot", h("button", { onclick: () => go({ whole: "yes" }) }, `Show the other ${plural(cut, "line")}`)));
    requestAnimationFrame(() => reveal(pane.querySelector(".current"), Boolean(row)));
  }

  function pick(row) {
    go({ ...fieldsOf(row.diagnosis, row), why: "" });
    document.querySelector(".inset .why")?.focus({ preventScroll: true });
  }

  function visit({ place }) {
    remember({ line: place.line });
    pane.querySelector(".current")?.classList.remove("current");
    const line = pane.querySelector(`[data-line="${place.line}"]`);
    line.classList.add("current");
    reveal(line);
    return true;
  }

  function inset(row, isListed) {
    const { diagnosis } = row;
    const others = (linesOf(scope).get(lineKey(diagnosis))?.rows ?? []).filter((other) => other !== row);
    const count = (allocs) => known(scope, "counts", plural(allocs, scope.words.noun)) + scope.per;
    return h(".why", { tabindex: -1 },
      h("p.facts", !isListed(diagnosis) && [h("code", siteName(diagnosis)), placeLink(m, diagnosis)],
        causeTag(diagnosis.cause), h("code", typesOf(row)), note(`${count(row.allocs)}, ${known(scope, "bytes", size(row.bytes))}${scope.per}`),
        h("a", { href: siteLink(m, diagnosis) }, "Callers and more"), h("button.close", { onclick: () => go({ ...siteFields(), why: "closed" }) }, "Close")),
      reasonOf(diagnosis),
      adviceOf(diagnosis),
      waysOf(m, diagnosis, (step) => isListed(step.place) && visit(step)),
      others.length > 0 && section("Also on this line", h(".chips", others.map((other) =>
        h("button.chip", { "data-cause": other.diagnosis.cause, title: siteName(other.diagnosis), onclick: () => pick(other) },
          h("code", siteName(other.diagnosis)), note(count(other.allocs)))))));
  }

  const site = chosenSite(scope);
  const place = namedPlace(scope) ?? site?.diagnosis;
  const row = site ?? (place && !state.why && largestSite(place));
  if (site === null) fill(pane, absentSite(scope));
  else if (place) draw(place, row || undefined);
  // The file may be at a line that is in no row, or that the search hides.
  const chosen = place && busy.find((line) => lineKey(line) === lineKey(row ? row.diagnosis : place) && matcher(state.find ?? "")(textOf(line).toLowerCase()));
  const lines = table({
    name: "lines",
    rows: busy,
    columns: [
      {
        title: "Line", wide: true, value: (line) => where(m, line),
        cell: (line) => twoLines(h("code", lineAt(m, line)?.text.trim() ?? "…"), h("span", `${briefWhere(line)} ${shortName(line.function ?? "")}`)),
      },
      figureColumn(scope.words.column, (line) => line.allocs || null, columnNumber, { unit: scope.per }),
      figureColumn("Bytes", (line) => line.bytes || null, columnSize, { unit: scope.per, minor: scope.hasCPU }),
      scope.hasCPU && figureColumn("CPU", (line) => line.flat || null, cpuShare(scope), { hint: flatHint }),
    ],
    sortBy: scope.hasCPU ? "CPU" : scope.lacks === "counts" ? "Bytes" : scope.words.column,
    text: textOf,
    chosen: place || site === null ? chosen ?? null : undefined,
    choose(line) {
      remember({ why: "", whole: "" });
      draw(line, line && largestSite(line));
    },
    open: () => showPane(pane),
    nothing: nothingIn(scope, "No line of your code allocates."),
  });
  // The other side has the site on a line of its own.
  const sides = sidePicker(() => state.site && { file: "", line: "" });
  return [toolbar(workloadPicker(), sides, lines.search, note(scopeNote(scope))), h(".split.stacked", lines.element, pane)];
}

// namedPlace returns the line that the state names, or the nearest that the report has.
function namedPlace(scope) {
  const exact = linesOf(scope).get(`${state.file} ${state.line}`);
  if (exact) return exact;
  if (![doc.before, doc.after].some((m) => m?.files.has(state.file))) drop("file", "file");
  const wanted = Math.round(state.line) || 0;
  const places = (scope.m.files.get(state.file) ?? []).map((e) =>
    ({ module: e.module, file: e.file, line: Math.max(e.line, Math.min(wanted, e.line + e.lines.length - 1)) }));
  return largestFirst(places, (place) => -Math.abs(place.line - wanted))[0];
}
