// A scope is the workloads on show, with their figures added up: one op of
// each, or the whole of a workload that has no ops.

const scopes = new Map();

// What a count is of: a profile may hold what is in use, not what was allocated.
const allocatedWords = { title: "Allocations", column: "Allocs", noun: "alloc" };
const liveWords = { title: "Live objects", column: "Objects", noun: "live object" };

function currentScope() {
  return scopeOf(state.side === "before" && doc.before ? doc.before : doc.after, state.workload);
}

// scopeOf covers one workload, or all of them if id is empty.
function scopeOf(m, id) {
  return cached(scopes, `${m.side} ${id || ""}`, () => {
    const workloads = m.workloads.filter((w) => !id || w.id === id);
    const sites = workloads.flatMap((w) => w.sites);
    const rows = groupBy(sites, (site) => site.diagnosis.group).map(siteRow);
    return {
      m, workloads, sites, rows, ...totalOf(sites),
      per: workloads.every(hasOps) ? "/op" : "",
      words: workloads.length && workloads.every((w) => w.sampling?.inuse) ? liveWords : allocatedWords,
      lacks: workloads.find((w) => w.sampling?.lacks)?.sampling.lacks,
      hasCPU: workloads.some(sampledCost),
      cpu: sum(workloads, cpuPerOp),
    };
  });
}

// known words a figure, "counts" or "bytes", unless a profile lacks it.
function known(scope, figure, text) {
  return scope.lacks === figure ? "?" : text;
}

function perOp(w, total) {
  return total / Math.max(w.n, 1);
}

function totalOf(sites) {
  return {
    allocs: sum(sites, (site) => perOp(site.workload, site.count)),
    bytes: sum(sites, (site) => perOp(site.workload, site.bytes)),
  };
}

// siteRow adds up sites that are shown as one. The largest gives the diagnosis.
function siteRow(sites) {
  sites = largestFirst(sites, (site) => perOp(site.workload, site.count));
  return {
    sites, diagnosis: sites[0].diagnosis, ...totalOf(sites),
    unsteady: sites.every((site) => !site.steady && hasOps(site.workload)),
  };
}

// scopeNote says what a scope's figures stand for.
function scopeNote({ workloads, m }) {
  if (workloads.length === 0) return `This workload was not measured ${m.side === "before" ? "before" : "after"} the change.`;
  const doubt = (workloads.every((w) => w.exact || w.n === 0) ? "" : " Counts are estimates from samples.") +
    (workloads.some((w) => w.cost?.too_few_samples) ? " CPU is left out where it has too few samples." : "");
  if (workloads.length === 1) return doubt.trim();
  if (workloads.every(hasOps)) return "Figures add up one op of each workload." + doubt;
  return (workloads.some(hasOps) ? "Figures add up one op of each benchmark and the whole of the rest." : "Figures add up all workloads.") + doubt;
}

// nothingIn words an empty view. Only workloads that ran to their end can show
// that there is nothing to see.
function nothingIn({ workloads }, text) {
  const unfinished = workloads.filter((w) => w.status !== "ok" || w.n === 0).length;
  if (unfinished === workloads.length) return "Nothing was measured.";
  if (unfinished) return `${plural(unfinished, "workload")} could not be measured. For the rest: ${text}`;
  return workloads.every((w) => w.exact) ? text : "The samples show nothing here.";
}
