// Shows all that is known of one site.

function siteName(diagnosis) {
  return oneLine(diagnosis.expr) || shortName(diagnosis.function) || diagnosis.type;
}

function siteText(m, diagnosis) {
  return [diagnosis.expr, diagnosis.type, diagnosis.cause, diagnosis.function, where(m, diagnosis)].join(" ");
}

function siteCell(diagnosis, ...more) {
  return twoLines(h("code", siteName(diagnosis)), causeTag(diagnosis.cause), more, diagnosis.test_code && tag("test code"), h("span", briefWhere(diagnosis)));
}

function typesOf(row) {
  const types = [...new Set(row.sites.map((site) => site.diagnosis.type))];
  return types.length > 2 ? `${types[0]}, ${types[1]}, …` : types.join(", ");
}

// siteDetail shows the figures of row, which is null if the scope lacks the site.
function siteDetail(scope, diagnosis, row, ...lead) {
  const { m } = scope;
  const source = h("div");
  const show = (place, steps) => fill(source, sourceNear(scope, place, marksOf(diagnosis, steps)));
  const showStep = (place, steps) => {
    show(place, steps);
    source.scrollIntoView({ block: "nearest" });
    return true;
  };
  show(diagnosis, stepsOf(diagnosis, diagnosis));
  return [
    h("header",
      h("h2", h("code", siteName(diagnosis))),
      h("p.facts", causeTag(diagnosis.cause), (diagnosis.also ?? []).map((cause) => [note("also"), causeTag(cause)]),
        row && lifeTags(row.sites), row?.unsteady && tag("not steady"), placeLink(m, diagnosis), diagnosis.file && note(`in ${shortName(diagnosis.function)}`))),
    lead,
    row && siteTiles(scope, row),
    reasonOf(diagnosis),
    adviceOf(diagnosis),
    lifeSection(scope, diagnosis),
    diagnosis.file && source,
    waysOf(m, diagnosis, (step, steps) => excerptAt(m, step.place) && showStep(step.place, steps)),
    row && breakdowns(scope, row),
  ];
}

function siteTiles(scope, row) {
  const [least, largest] = [row.sites.reduce((min, site) => Math.min(min, site.min_size), Infinity), most(row.sites, (site) => site.max_size)];
  const sizes = size(least) + (least < largest ? ` to ${size(largest)}` : "");
  // A sampled profile knows sizes only after the allocator has rounded them.
  const exact = row.sites.every((site) => site.workload.exact);
  return h(".tiles",
    scope.lacks !== "counts" && tile(scope.words.title + scope.per, number(row.allocs), row.unsteady && scope.workloads.length === 1
      ? `${number(sum(row.sites, (site) => site.count))} in ${plural(scope.workloads[0].n, "op")}`
      : `${percent(row.allocs / scope.allocs || 0)} of all`),
    scope.lacks !== "bytes" && tile(`Bytes${scope.per}`, size(row.bytes), `${percent(row.bytes / scope.bytes || 0)} of all`),
    tile("Type", h("code", { title: typesOf(row) }, typesOf(row)), largest > 0 && `${sizes} ${exact ? "before rounding up" : "each"}`),
    isSampled(row) && siteCostTile(scope, row));
}

// breakdowns split a row by what a library does inside, by caller and by workload.
function breakdowns(scope, row) {
  const { m } = scope;
  const shares = (title, parts) => parts.length > 0 && row.allocs > 0 && section(title, shareList(parts, row.allocs));
  const inside = groupBy(row.sites.filter((site) => site.diagnosis.via?.length), ({ diagnosis }) => `${diagnosis.type} ${lineKey(diagnosis.via.at(-1))}`);
  const calls = row.sites.flatMap((site) => site.callers.map((call) => ({ frame: call.frame, allocs: perOp(site.workload, call.count) })));
  return [
    shares("Inside the call", inside.map((sites) => {
      const { type, via } = sites[0].diagnosis;
      const chain = via.map((frame) => shortName(frame.function)).join(" → ");
      return { ...totalOf(sites), label: [h("code", type), " in ", h("code", { title: chain }, shortName(via.at(-1).function)), " ", placeLink(m, via.at(-1))] };
    })),
    shares("Callers", groupBy(calls, (call) => call.frame).map((same) => {
      const frame = m.frames[same[0].frame];
      return { allocs: sum(same, (call) => call.allocs), label: [h("code", shortName(frame.function)), " ", placeLink(m, frame)] };
    })),
    scope.workloads.length > 1 && shares("Workloads", groupBy(row.sites, (site) => site.workload).map((sites) => {
      const { id, label } = sites[0].workload;
      return { ...totalOf(sites), label: h("a", { href: siteLink(m, row.diagnosis, { workload: id }) }, label) };
    })),
  ];
}

function shareList(parts, total) {
  const few = 8;
  const item = (part) => h("li", h("span.share", { style: { "--bar": part.allocs / total } }, percent(part.allocs / total)), h("span", part.label));
  const ordered = largestFirst(parts, (part) => part.allocs);
  const more = h("li", h("button", { onclick: () => fill(list, ordered.map(item)) }, `Show ${number(parts.length - few)} more`));
  const list = h("ul.shares", ordered.slice(0, few).map(item), parts.length > few && more);
  return list;
}
