// The Changes view, for diff, check and fix: the verdict, each workload before
// and after, and the sites that changed.

function outcomeTone(outcome) {
  return { more: "bad", new: "bad", fewer: "good", gone: "good", "not-compared": "warn" }[outcome];
}

function deltaCell(delta, format) {
  return h("span", { class: delta > 0 ? "up" : delta < 0 && "down" }, signed(delta, format));
}

function deltaOf(change, figure) {
  const steady = (doc.command === "check" && hasOps(change)) || isCalls(change);
  const of = (totals) => totals?.[steady ? `steady_${figure}` : figure] ?? 0;
  return change.outcome === "not-compared" ? 0 : roundOff(of(change.after) - of(change.before));
}

function verdictOf({ verdict, failed, base, head, notes, tests }) {
  const outcomes = (title, list) => (list ?? []).map((test) => h("details", { open: title === "Broken" && "" },
    h("summary", h("b", `${title}: `), test.name || "the tests", ` in ${test.package}`), test.output && h("pre.block", test.output)));
  return h(".card.verdict", { class: failed ? "bad" : "good" },
    h("h2", prose(verdict || fixVerdict())),
    !doc.fix && note(`Compared ${head} with ${base}. `),
    tests && note(`${plural(tests.passed, "test")} passed.`),
    (notes ?? []).map((text) => h("p.note", "Note: ", prose(text))),
    outcomes("Broken", tests?.broken),
    outcomes("Failing, and not known to have passed before", tests?.failing));
}

// hazardCard shows what unheap vet finds in the new code, and did not in the old.
function hazardCard(hazard) {
  const steps = (hazard.path ?? []).map((step, i) => ({ place: step, text: step.text, badge: String(i + 1), tone: "step" }));
  return h("article.card.pane.hazard",
    h("h2", hazard.message),
    h("p.facts", tag("unsafe", "bad"), tag(hazard.kind, "warn"), placeLink(doc.after, hazard)),
    stepList(doc.after, steps, () => false),
    adviceOf(hazard));
}

// behaviourCard shows what unheap same found of each changed function.
function behaviourCard(functions) {
  const tones = { same: "good", differs: "bad", undecided: "warn" };
  const difference = ({ title, input, before, after, blame, test }) => [
    h("h3", title), h("pre.block", input), h("pre.block", `before: ${before}\nafter:  ${after}`), note(`Likely cause: ${blame}`),
    test && h("details", h("summary", "A test that passes before, and fails after"), h("pre.block", test))];
  return h("article.card.pane.behaviour",
    h("h2", "Behaviour"),
    functions.map((f) => [
      h("p.facts", tag(f.outcome, tones[f.outcome]), h("b", f.name), note(f.notes.join("; "))),
      (f.differences ?? []).map(difference)]));
}

function changesView() {
  const changes = doc.comparison.changes ?? [];
  const urgency = (change) => (change.failures ? 2 : Number(change.outcome !== "same" || Boolean(change.byte_rise)));
  // A workload that is merely new or gone is neither good nor bad.
  const tone = (change) => (change.failures ? "bad" : change.byte_rise ? "warn" : !["new", "gone"].includes(change.outcome) && outcomeTone(change.outcome));
  const packages = new Set(changes.map((change) => change.package));
  const allPerOp = changes.every(hasOps);
  const figure = (title, text, name, format, more) => ({
    title, unit: allPerOp ? "/op" : "", numeric: true, value: (change) => deltaOf(change, name), ...more,
    cell(change) {
      const delta = change.before && change.after && (change.outcome !== "same" || change.byte_rise) && deltaOf(change, name);
      const unit = [text === "bytes" && " B", !allPerOp && hasOps(change) && h("span.unit", "/op")];
      return twoLines([change[text], change[text] && unit], delta && deltaCell(delta, format));
    },
  });
  const list = table({
    name: "changes",
    rows: largestFirst(changes, urgency),
    columns: [
      { title: "Outcome", value: (change) => change.status, cell: (change) => tag(change.status, tone(change)) },
      {
        title: "Workload", wide: true, value: (change) => `${change.package} ${change.label}`,
        cell: (change) => [twoLines(change.label, packages.size > 1 && change.package), change.why && h(".note", prose(change.why))],
      },
      figure("Allocs", "allocs", "allocs_per_op", number, { hint: "For one op, or the whole of a test or program" }),
      figure("Bytes", "bytes", "bytes_per_op", size, { minor: true }),
      changes.some((change) => change.time) && {
        title: "Time", unit: "/op", numeric: true, minor: true, cell: (change) => change.time_text,
        value: ({ time }) => (time ? time.after_ns_per_op / time.before_ns_per_op : 1),
      },
    ],
    text: (change) => [change.package, change.label, change.status, change.why].join(" "),
    open: (change) => (location.hash = linkTo(change.sites.length ? "changed" : "sites", { workload: change.id, side: change.after ? "" : "before" })),
    nothing: "No workload was compared.",
  });
  return h(".column",
    verdictOf(doc.comparison),
    (doc.comparison.hazards ?? []).map(hazardCard),
    doc.comparison.same && behaviourCard(doc.comparison.same),
    toolbar(list.search, note("Choose a workload to see the sites that changed.")),
    list.element);
}

function changedSitesView() {
  const shown = (doc.comparison.changes ?? []).filter((change) => !state.workload || change.id === state.workload);
  const rows = shown
    .flatMap((change) => change.sites.map((site) => {
      const m = site.earlier ? doc.before : doc.after;
      return { ...site, change, m, diagnosis: m.diagnoses[site.diagnosis] };
    }));
  // A budget records a site's count, and not its bytes.
  const delta = (row, figure) => (figure === "bytes_per_op" && !row.has_bytes_before ? null : roundOff(row.after[figure] - row.before[figure]));
  const status = (row) => tag(row.status, row.larger ? "bad" : outcomeTone(row.outcome));
  const pane = h("article.card.pane.scroll", { tabindex: -1, "aria-label": "The chosen site" });

  // A key has a row for each workload that it changed in.
  const variantOf = (row) => `${row.change.id} ${row.outcome}`;
  const named = rows.filter((row) => row.key === state.site);
  const chosen = named.find((row) => variantOf(row) === state.variant) ?? named[0];
  if (!doc.comparison.changes?.some((change) => change.sites.some((site) => site.key === state.site))) drop("site", "changed site");

  function draw(row) {
    remember({ site: row?.key, variant: row && variantOf(row) });
    pane.scrollTop = 0;
    if (!row) return fill(pane, empty("Choose a site to see why it allocates."));
    const per = hasOps(row.change) ? "/op" : "";
    const moved = (title, figure, format) => (delta(row, figure) === null
      ? tile(title + per, format(row.after[figure]), "now; a budget has no bytes by site")
      : tile(title + per, `${format(row.before[figure])} → ${format(row.after[figure])}`, deltaCell(delta(row, figure), format)));
    const lead = [
      h(".tiles", moved("Allocations", "allocs_per_op", number), moved("Bytes", "bytes_per_op", size), tile("Outcome", status(row), row.change.label)),
      row.earlier && h("p.note", "This site is gone. What follows is the code before the change."),
      row.old_key && h("p.note", "It was ", h("code", row.old_key), "."),
    ];
    fill(pane, row.diagnosis ? siteDetail(scopeOf(row.m, row.change.id), row.diagnosis, null, lead) : [h("h2", h("code", row.key)), lead]);
  }

  const figure = (title, name, format) =>
    rateColumn(figureColumn(title, (row) => delta(row, name), (x) => deltaCell(x, format)), rows, (row) => hasOps(row.change));
  if (chosen) draw(chosen);
  const sites = table({
    name: "changed sites",
    rows,
    columns: [
      {
        title: "Site", wide: true, value: (row) => row.key,
        cell: (row) => [row.diagnosis ? siteCell(row.diagnosis, status(row)) : twoLines(h("code", row.key), status(row)), !state.workload && h(".second", h("span", row.change.label))],
      },
      figure("Allocs", "allocs_per_op", number),
      figure("Bytes", "bytes_per_op", size),
    ],
    sortBy: "Allocs",
    text: (row) => [row.diagnosis ? siteText(row.m, row.diagnosis) : row.key, row.status, row.change.label].join(" "),
    chosen,
    choose: draw,
    open: () => showPane(pane),
    nothing: shown.some((change) => change.before && change.after) ? "No site changed." : "Nothing was compared here; see Changes for the reason.",
  });
  return [toolbar(workloadPicker("site"), sites.search), split(sites.element, pane)];
}
