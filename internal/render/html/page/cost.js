// Reads what -cost measured. Shares become CPU time per op, so that those of
// several workloads can be added.

const flatHint = "Share of the CPU in this line, with the library and runtime code below it";
const cumulativeHint = "Share of the CPU in this line and in everything that it calls";

// sampledCost is a workload's cost if its CPU shares are worth showing.
function sampledCost({ cost }) {
  return cost?.too_few_samples ? undefined : cost;
}

function cpuPerOp(w) {
  return sampledCost(w) ? w.cost.cpu_ns / Math.max(w.cost.n, 1) : 0;
}

// cpuShare words CPU time as a part of the scope's.
function cpuShare(scope) {
  return (ns) => percent(ns / scope.cpu || 0);
}

function hotLinesOf(w) {
  return (sampledCost(w)?.lines ?? []).map((line) => ({ ...line, flat: line.flat_share * cpuPerOp(w), cumulative: line.cum_share * cpuPerOp(w) }));
}

function cpuStacksOf(w) {
  const { stack, samples } = sampledCost(w)?.stacks ?? {};
  return (stack ?? []).map((stack, i) => ({ stack, ns: (samples[i] / w.cost.samples) * cpuPerOp(w) }));
}

function siteCostOf(row) {
  const time = (share) => sum(row.sites, (site) => (site.cost?.[share] ?? 0) * cpuPerOp(site.workload));
  return (row.cost ??= { own: time("alloc_cpu_share"), collector: time("gc_cpu_share_estimate") });
}

// isSampled tells a site that took no time from one whose time is not known.
function isSampled(row) {
  return row.sites.some((site) => sampledCost(site.workload));
}

function siteCostTile(scope, row) {
  const { own, collector } = siteCostOf(row);
  return tile("CPU allocating", cpuShare(scope)(own), `and an estimated ${cpuShare(scope)(collector)} collecting`);
}

function costColumns(workloads) {
  return [
    rateColumn(figureColumn("Time", (w) => w.cost?.ns_per_op, duration, { hint: "Time for one op, without the recorder", bar: false }), workloads, hasOps),
    figureColumn("Allocating", (w) => sampledCost(w)?.alloc_cpu_share, percent, { hint: "Share of the CPU in the allocator", minor: true, top: 1 }),
    figureColumn("Collecting", (w) => sampledCost(w)?.gc_cpu_share, percent, { hint: "Share of the CPU in the garbage collector", minor: true, top: 1 }),
  ];
}
