// The Sites view: a table of sites, and the chosen one explained.

function sitesView() {
  const scope = currentScope();
  const pane = h("article.card.pane.scroll", { tabindex: -1, "aria-label": "The chosen site" });
  const draw = (row) => {
    fill(pane, row ? siteDetail(scope, row.diagnosis, row) : empty("Choose a site to see why it allocates."));
    pane.scrollTop = 0;
  };
  const sites = table({
    name: "sites",
    rows: scope.rows,
    columns: [
      { title: "Site", wide: true, value: (row) => where(scope.m, row.diagnosis), cell: (row) => siteCell(row.diagnosis, lifeTags(row.sites), row.unsteady && tag("not steady")) },
      scope.lacks !== "counts" && figureColumn(scope.words.column, (row) => row.allocs, columnNumber),
      scope.lacks !== "bytes" && figureColumn("Bytes", (row) => row.bytes, columnSize),
      scope.hasCPU && figureColumn("CPU", (row) => (isSampled(row) ? siteCostOf(row).own : null), cpuShare(scope), { hint: "Share of the CPU in the allocator" }),
    ],
    sortBy: scope.lacks === "counts" ? "Bytes" : scope.words.column,
    text: (row) => [siteText(scope.m, row.diagnosis), ...row.sites.map((site) => site.diagnosis.type), lifeSearchText(row.sites)].join(" "),
    chosen: scope.rows.find((row) => String(row.diagnosis.group) === state.site),
    choose(row) {
      remember({ site: row.diagnosis.group });
      draw(row);
    },
    open: () => showPane(pane),
    nothing: nothingIn(scope, "Nothing was allocated."),
  });
  draw(sites.chosen);

  const toggleSearch = (query) => sites.find(sites.search.value === query ? "" : query);
  const causes = causeShares(scope.sites).map(({ cause, allocs }) =>
    h("button.chip", { "data-cause": cause, onclick: () => toggleSearch(cause) }, cause, note(percent(allocs / scope.allocs))));
  return [
    toolbar(workloadPicker(), sidePicker(), sites.search, note(scopeNote(scope))),
    scope.workloads.length === 1 && workloadLine(scope),
    lifeSummary(scope, toggleSearch),
    scope.workloads.length === 1 && planCard(scope),
    causes.length > 1 && scope.allocs > 0 && h(".chips", { role: "group", "aria-label": "Search for a cause" }, causes),
    split(sites.element, pane),
  ];
}

// planCard lists a workload's changes, each with a link to its largest site.
function planCard(scope) {
  const { m, workloads: [w], words, per } = scope;
  if (w.plan.length < 2) return null;
  const item = (action) => {
    const { diagnosis } = w.sites[action.sites[0]];
    const saves = [scope.lacks !== "counts" && `${plural(action.allocs_per_op, words.noun)}${per} (${percent(action.share)})`, scope.lacks !== "bytes" && size(action.bytes_per_op) + per];
    return h("li", h("a", { href: linkTo("sites", { site: diagnosis.group }) }, action.title), " ", note([...saves, where(m, diagnosis)].filter(Boolean).join(" · ")));
  };
  return h("details.plan", h("summary", "Plan, with the most that each change can save"), h("ol", w.plan.map(item)));
}
