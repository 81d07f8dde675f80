// The Flame graph view: the graph, and the sites and source of the chosen box.

function flameView() {
  const sides = [doc.before, doc.after].filter(Boolean).map((m) => scopeOf(m, state.workload));
  const compared = sides.length > 1;
  const { words } = sides.at(-1);
  const flameMetrics = {
    allocs: { title: words.title, format: number, brief: columnNumber, unit: ` ${words.noun}s` },
    bytes: { title: "Bytes", format: size, brief: columnSize, unit: "" },
    cpu: { title: "CPU", format: duration, unit: " of CPU" },
  };
  const metrics = Object.keys(flameMetrics).filter((name) =>
    sides.every((scope) => (name === "cpu" ? scope.hasCPU : scope.lacks !== (name === "allocs" ? "counts" : name))));
  const metric = metrics.includes(state.metric) ? state.metric : metrics[0] ?? "allocs";
  const { title, format, brief = format, unit } = flameMetrics[metric];
  const folded = state.recursion !== "whole";
  const samples = sides.flatMap((scope) => flameSamples(scope, metric, compared, folded));
  const root = flameRoot(samples, state.from === "inner");
  const per = sides.every((scope) => scope.per) ? "/op" : "";
  const hasLives = !compared && metric !== "cpu" && sides[0].workloads.some(wasFollowed);
  const byLife = hasLives && state.colour !== "code";

  const describe = (box) => [
    cutAtStart("code", box.label.name),
    compared
      ? h("b", `${format(box.before)} → ${format(box.after)}${unit}${per} (${signed(roundOff(box.after - box.before), format)})`)
      : [h("b", format(box.value) + unit + per), note(`${percent(box.value / root.value)} of all`), hasLives && h("span.note.life-split", splitText(livesIn(box)))],
  ];
  const below = h(".split.below");
  const graph = samples.length > 0 && flameGraph(root, { compared, byLife, describe, choose: (box) => fill(below, boxDetail(box, brief, title + per)) });
  const matched = h("span.note.matched", { role: "status" });
  const search = (query) => {
    remember({ find: query });
    const found = graph.search(query);
    fill(matched, found.active && (found.share > 0 ? `${percent(found.share)} matches` : "No match"), found.hidden > 0 && `, ${percent(found.hidden)} in calls that are folded away`);
  };
  if (graph && state.find) search(state.find);
  return [
    toolbar(workloadPicker("from", "colour", "recursion"),
      choice("metric", "Width", metrics.map((name) => [name, flameMetrics[name].title]), metric),
      choice("from", "Direction", [["outer", "Callers first"], ["inner", "Callees first"]], root.inverted ? "inner" : "outer", () => ({ zoom: "", box: "" })),
      hasLives && choice("colour", "Colour", [["life", "By life"], ["code", "By code"]], byLife ? "life" : "code"),
      h("label.field", h("input", { id: "fold", type: "checkbox", checked: folded && "", onchange: () => go({ recursion: folded ? "whole" : "" }) }), "Fold recursion"),
      graph && [searchBox("Search functions and types", state.find, search), matched, h("button.end", { id: "reset", onclick: graph.reset }, "Reset zoom")]),
    h("p.legend", { class: byLife && "life-keys" }, byLife ? flameLifeLegend(sides[0].workloads) : flameLegend(compared, metric), note(scopeNote(sides.findLast((scope) => scope.workloads.length) ?? sides[0]))),
    graph ? [graph.element, below] : h(".card", empty(metric === "cpu" ? "There are no CPU samples." : nothingIn(sides.at(-1), `There are no ${compared ? "steady " : ""}allocations to draw.`))),
  ];
}

// roundOff drops what adding fractions in two orders leaves over.
function roundOff(x) {
  return Number(x.toFixed(9));
}

// A comparison leaves out set-up, whose share of an op depends on the number of
// ops, and the workloads that could not be compared.
function flameSamples(scope, metric, compared, folded) {
  if (metric === "cpu") return scope.workloads.flatMap((w) => cpuStacksOf(w).map(({ stack, ns }) => sampleOf(scope.m, stack, ns, folded)));
  if (!compared) return allocationSamples(scope.m, scope.sites, metric, folded);
  const left = new Set((doc.comparison.changes ?? []).filter((change) => change.outcome === "not-compared").map(workloadID));
  const sites = scope.sites.filter((site) => !left.has(site.workload.id) && (site.steady || !hasOps(site.workload)));
  return allocationSamples(scope.m, sites, metric, folded);
}

function flameLegend(compared, metric) {
  const key = (kind, text, shade = 0.5, cause) => h("span", h("i.box", { class: kind, "data-cause": cause, style: { "--shade": shade } }), text);
  if (compared) return [key("rose", "more", 1), key("fell", "the same", 0), key("fell", "fewer", 1), note("Width is before plus after, without set-up.")];
  return [key("own", "your code"), key("library", "libraries"), metric === "cpu" ? [key("runtime", "the runtime"), key("memory", "allocator and collector")] : key("type", "the type allocated, coloured by cause", 0.5, "returned")];
}

// boxDetail lists what a box holds, beside the source of its busiest line.
function boxDetail(box, format, unit) {
  const weigh = (samples) => ({ samples, value: sum(samples, (sample) => sample.value) });
  const heaviest = (samples, key) => largestFirst(groupBy(samples, key).map(weigh), (group) => group.value);
  // In a comparison the source is the new code's, unless the box is gone.
  const m = box.after > 0 ? doc.after : doc.before;
  const scope = scopeOf(m, state.workload);
  const samples = box.samples.filter((sample) => sample.m === m);

  const sites = heaviest(samples.filter((sample) => sample.site), (sample) => sample.site.diagnosis.group);
  const lines = heaviest(samples, (sample) => ownPlaceOf(sample, box)).filter((group) => ownPlaceOf(group.samples[0], box));
  const entry = (group, href, cell) => h("li", h("a", { href }, h("span.share", { style: { "--bar": group.value / box[m.side] } }, format(group.value)), h("span", cell)));
  const entries = sites.length
    ? sites.slice(0, 30).map((group) => entry(group, siteLink(m, group.samples[0].site.diagnosis), siteCell(group.samples[0].site.diagnosis, lifeTags([...new Set(group.samples.map((sample) => sample.site))]))))
    : lines.slice(0, 30).map((group) => {
      const place = ownPlaceOf(group.samples[0], box);
      const href = sourceLink(m, place);
      return entry(group, href, twoLines(h("code", lineAt(m, place)?.text.trim() ?? shortName(place.function)), briefWhere(place)));
    });
  const title = `${sites.length ? "Largest sites" : "Busiest lines"}${box.parent ? ` in ${box.label.text}` : ""}${doc.before ? `, ${m.side} the change` : ""}`;
  return [
    h(".card.scroll.pane", h("h3", title), entries.length ? [h("p.note", unit), h("ul.entries", entries)] : empty("None of your code is on these stacks.")),
    h(".card.box-source", lines.length ? sourceNear(scope, ownPlaceOf(lines[0].samples[0], box), []) : empty("There is no source to show.")),
  ];
}

// ownPlaceOf returns a sample's line in a box of the user's code, and for any
// other box the user's innermost line.
function ownPlaceOf(sample, box) {
  if (box.label.kind === "own") return placeOf(sample, box);
  const labelOf = frameLabels(sample.m);
  return sample.m.frames[sample.frames.findLast((frame) => labels[labelOf[frame]].kind === "own")];
}
