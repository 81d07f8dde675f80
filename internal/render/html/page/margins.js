// Adds up a scope by source line, for the margins of listings.

// linesOf maps a lineKey to the line's sites and figures. Its "through" is what
// is allocated at sites further down, in calls that the line makes.
function linesOf(scope) {
  if (scope.lines) return scope.lines;
  const { m } = scope;
  const lines = (scope.lines = new Map());
  const entry = (place) => cached(lines, lineKey(place), () => ({
    module: place.module, file: place.file, line: place.line, function: place.function,
    rows: [], allocs: 0, bytes: 0, through: 0, flat: 0, cumulative: 0, visit: 0,
  }));
  const ofFrame = m.frames.map((frame) => isOwn(m, frame) && entry(frame));

  let visit = 0; // counts a recursive stack once for each line
  for (const row of scope.rows.filter((row) => row.diagnosis.file)) {
    const own = entry(row.diagnosis);
    own.rows.push(row);
    own.allocs += row.allocs;
    own.bytes += row.bytes;
    for (const site of row.sites) {
      for (const { stack, count } of site.stacks) {
        own.visit = ++visit;
        for (const frame of framesOf(m, stack)) {
          const line = ofFrame[frame];
          if (!line || line.visit === visit) continue;
          line.visit = visit;
          line.through += perOp(site.workload, count);
        }
      }
    }
  }
  for (const w of scope.workloads) {
    for (const hot of hotLinesOf(w)) {
      const line = entry(hot);
      line.flat += hot.flat;
      line.cumulative += hot.cumulative;
    }
  }
  return lines;
}

// marginsOf returns the figures that a line has, as columns of a listing.
function marginsOf(scope) {
  return [
    { title: scope.words.column.toLowerCase(), hint: "Allocations of the sites on this line", unit: scope.per, value: (l) => l.allocs, format: short, total: scope.allocs },
    { title: "bytes", hint: "Bytes of the sites on this line", unit: scope.per, value: (l) => l.bytes, format: columnSize, total: scope.bytes, minor: true },
    { title: "in calls", hint: "Allocations at other sites, in calls that this line makes", unit: scope.per, value: (l) => l.through, format: short, minor: true },
    scope.hasCPU && { title: "CPU flat", hint: flatHint, value: (l) => l.flat, format: cpuShare(scope), total: scope.cpu, minor: true },
    scope.hasCPU && { title: "CPU cum", hint: cumulativeHint, value: (l) => l.cumulative, format: cpuShare(scope) },
  ].filter(Boolean);
}
