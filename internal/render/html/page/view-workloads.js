// The Workloads view: what each one allocates, and how far to trust it.

// statusOf says how a workload ended, or else whether its counts add up.
function statusOf(w) {
  if (w.status === "skipped") return tag("skipped");
  if (w.status !== "ok") return tag(w.status === "timeout" ? "timed out" : w.status, "bad");
  if (w.kind === "profile") return tag("estimated from samples", "warn");
  if (!w.exact) return tag("not exact", "warn");
  if (w.counted != null && w.counted !== w.attributed) {
    return tag(`runtime counted ${number(w.counted)}, sites hold ${number(w.attributed)}`, "warn");
  }
  return tag("all accounted for", "good");
}

function workloadFacts(w) {
  const { sampling } = w;
  return [
    w.kind,
    hasOps(w) && w.n > 0 && plural(w.n, "op"),
    w.exit_code != null && `exit status ${w.exit_code}`,
    sampling?.inuse && "memory in use",
    sampling && (sampling.duration_ns ? `over ${duration(sampling.duration_ns)}` : !sampling.inuse && "since the program started"),
    sampling?.period_bytes && `one sample in ${size(sampling.period_bytes)}`,
    sampling?.sources?.length && `from ${sampling.sources.join(", ")}`,
  ].filter(Boolean).join(" · ");
}

function workloadLine({ workloads: [w], words, per, lacks }) {
  return [
    h("p.facts", w.n > 0 && [lacks !== "counts" && h("b", plural(w.allocs_per_op, words.noun) + per), lacks !== "bytes" && h("b", size(w.bytes_per_op) + per)], statusOf(w), leakTags(w), note(workloadFacts(w))),
    w.error && h("pre.block", w.error),
  ];
}

function workloadsView() {
  const scope = scopeOf(doc.after);
  const { workloads } = scope;
  const measured = (figure, value) => (w) => (w.n > 0 && w.sampling?.lacks !== figure ? value(w) : null);
  const shares = new Map(workloads.map((w) => [w, causeShares(w.sites)]));
  const mainCause = (w) => shares.get(w)[0]?.cause ?? "";
  const packages = new Set(workloads.map((w) => w.package));
  const lives = lifeColumn(workloads);
  const list = table({
    name: "workloads",
    rows: largestFirst(workloads, (w) => Number(leaks(w))),
    columns: [
      {
        title: "Workload", wide: true, value: (w) => `${w.package} ${w.label}`,
        cell: (w) => twoLines(w.label, (w.status !== "ok" || !w.exact) && statusOf(w), leakTags(w), h("span", [packages.size > 1 && w.package, workloadFacts(w)].filter(Boolean).join(" · "))),
      },
      rateColumn(figureColumn(scope.words.column, measured("counts", (w) => w.allocs_per_op), number, { hint: "For one op, or the whole of a test, program or profile" }), workloads, hasOps),
      workloads.some(hasOps) && figureColumn("Steady", (w) => (hasOps(w) && w.n > 0 ? w.steady_allocs_per_op : null), number,
        { unit: "/op", minor: true, bar: false, hint: "Allocations that grow with the number of ops" }),
      rateColumn(figureColumn("Bytes", measured("bytes", (w) => w.bytes_per_op), size), workloads, hasOps),
      ...(workloads.some((w) => w.cost) ? costColumns(workloads) : []),
      lives,
      {
        title: "Causes", minor: true, spare: Boolean(lives), value: mainCause,
        cell: (w) => w.attributed > 0 && twoLines(causeBar(shares.get(w)), `${percent(shares.get(w)[0].allocs / totalOf(w.sites).allocs)} ${mainCause(w)}`),
      },
      { title: "Count", minor: true, value: (w) => statusOf(w).textContent, cell: (w) => w.status === "ok" && w.exact && statusOf(w) },
    ],
    text: (w) => [w.package, w.label, w.kind, w.status, ...shares.get(w).map((share) => share.cause), lifeSearchText(w.sites)].join(" "),
    open: (w) => (location.hash = linkTo("sites", { workload: w.id })),
    nothing: "No workload was measured.",
  });
  const failed = workloads.filter((w) => w.status === "failed" || w.status === "timeout");
  return [
    h(".tiles.card",
      tile("Workloads", number(workloads.length), failed.length ? `${failed.length} failed` : `in ${plural(packages.size, "package")}`),
      tile("Allocation sites", number(scope.rows.length), `in ${plural(new Set(scope.rows.filter((row) => row.diagnosis.file).map((row) => fileKey(row.diagnosis))).size, "file")}`),
      workloads.some(hasOps) && tile("No steady allocation", number(workloads.filter((w) => hasOps(w) && w.n > 0 && w.steady_allocs_per_op === 0).length),
        `of ${plural(workloads.filter(hasOps).length, "workload")} with ops`),
      tile("Counts", doc.after.exact ? "Exact" : "Estimated", doc.after.exact ? "recorded, not sampled" : "from samples")),
    toolbar(list.search, lifeSwitch(workloads), note("Choose a workload to see where and why it allocates.")),
    lifeLegend(workloads),
    list.element,
  ];
}
