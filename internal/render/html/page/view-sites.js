// The Sites view: a table of sites, and the chosen one explained.

function sitesView() {
  const scope = currentScope();
  const pane = h("article.card.pane.scroll", { tabindex: -1, "aria-label": "The chosen site" });
  const draw = (row) => {
    fill(pane, row ? siteDetail(scope, row.diagnosis, row) : empty("Choose a site to see why it allocates."));
    pane.scrollTop = 0;
  };
  const chosen = chosenSite(scope);
  const shares = scope.allocs > 0 ? causeShares(scope.sites) : [];
  const hasCause = (row) => !state.cause || row.diagnosis.cause === state.cause;
  // A link to a site outranks the choice of a cause.
  if (shares.length < 2 || !scope.rows.some(hasCause) || (chosen && !hasCause(chosen))) remember({ cause: "" });
  if (chosen) draw(chosen);
  if (chosen === null) fill(pane, absentSite(scope));
  const sites = table({
    name: "sites",
    rows: scope.rows.filter(hasCause),
    columns: [
      { title: "Site", wide: true, value: (row) => where(scope.m, row.diagnosis), cell: (row) => siteCell(row.diagnosis, lifeTags(row.sites), row.unsteady && tag("not steady")) },
      scope.lacks !== "counts" && figureColumn(scope.words.column, (row) => row.allocs, columnNumber, { unit: scope.per }),
      scope.lacks !== "bytes" && figureColumn("Bytes", (row) => row.bytes, columnSize, { unit: scope.per }),
      scope.hasCPU && figureColumn("CPU", (row) => (isSampled(row) ? siteCostOf(row).own : null), cpuShare(scope), { hint: "Share of the CPU in the allocator" }),
    ],
    sortBy: scope.lacks === "counts" ? "Bytes" : scope.words.column,
    text: (row) => [siteText(scope.m, row.diagnosis), ...row.sites.map((site) => site.diagnosis.type), lifeSearchText(row.sites)].join(" "),
    chosen,
    choose(row) {
      remember(siteFields(row?.diagnosis));
      draw(row);
    },
    open: () => showPane(pane),
    nothing: nothingIn(scope, "Nothing was allocated."),
  });

  const toggleSearch = (query) => sites.find(sites.search.value === query ? "" : query);
  const toggleCause = (cause) => go(state.cause === cause ? { cause: "" } : { cause, ...(namedRow(scope)?.diagnosis.cause !== cause && siteFields()) });
  const causes = shares.map(({ cause, allocs }) =>
    h("button.chip", { id: `cause-${cause}`, "data-cause": cause, "aria-pressed": String(cause === state.cause), onclick: () => toggleCause(cause) },
      cause, note(percent(allocs / scope.allocs))));
  return [
    toolbar(workloadPicker("site", "variant", "plan"), sidePicker(), sites.search, note(scopeNote(scope))),
    scope.workloads.length === 1 && workloadLine(scope),
    lifeSummary(scope, toggleSearch),
    scope.workloads.length === 1 && planCard(scope),
    causes.length > 1 && h(".chips", { role: "group", "aria-label": "Show only one cause" }, causes),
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
    return h("li", h("a", { href: siteLink(m, diagnosis, { plan: "open" }) }, action.title), " ", note([...saves, where(m, diagnosis)].filter(Boolean).join(" · ")));
  };
  const ontoggle = ({ target }) => target.isConnected && remember({ plan: target.open ? "open" : "" });
  return h("details.plan", { open: Boolean(state.plan) && "", ontoggle }, h("summary", "Plan, with the most that each change can save"), h("ol", w.plan.map(item)));
}
