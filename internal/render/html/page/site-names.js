// Names sites in the address. A name is the site's key, which outlasts edits, and
// a site of the earlier code goes by the key that it has in the later.

/** Gives each diagnosis its name, and a variant where several rows share that. */
function nameSites() {
  for (const diagnosis of doc.after.diagnoses) diagnosis.name = diagnosis.key;
  if (doc.before) nameEarlierSites(doc.before);
  for (const m of doc.before ? [doc.before, doc.after] : [doc.after]) {
    for (const named of groupBy(m.diagnoses, (diagnosis) => diagnosis.name)) {
      const groups = groupBy(named, (diagnosis) => diagnosis.group);
      if (groups.length === 1) continue;
      for (const alike of groupBy(groups, ([first]) => first.cause)) {
        alike.forEach((group, i) => group.forEach((diagnosis) => (diagnosis.variant = diagnosis.cause + (i ? ` ${i + 1}` : ""))));
      }
    }
  }
}

/**
 * A key changes if its site moves, or if a like expression is put before it in
 * its function. In that case the text of the line tells which is which.
 * @param {Measurement} before
 */
function nameEarlierSites(before) {
  const moves = (doc.comparison?.changes ?? []).flatMap((change) => change.sites);
  const renamed = new Map(moves.flatMap(({ key, old_key: old }) => (old ? [[old, key]] : [])));
  const later = keysByLine(doc.after);
  for (const [line, key] of keysByLine(before)) {
    const now = later.get(line);
    if (now) renamed.set(key, now);
  }
  const taken = new Set(renamed.values());
  for (const diagnosis of before.diagnoses) {
    diagnosis.name = renamed.get(diagnosis.key) ?? (taken.has(diagnosis.key) ? `${diagnosis.key} (before)` : diagnosis.key);
  }
}

/** Maps the text of each expression and its line to its key, if it has only one. @param {Measurement} m */
function keysByLine(m) {
  /** @param {Diagnosis} d */
  const textOf = (d) => [d.function.split(".func")[0], d.expr, lineAt(m, d)?.text.trim()].join("\n");
  const lines = groupBy(m.diagnoses.filter((d) => lineAt(m, d)), textOf);
  return new Map(lines.filter((same) => same.every(({ key }) => key === same[0].key)).map(([d]) => [textOf(d), d.key]));
}

/** Returns the fields of the state that name a site, or none. @param {Diagnosis} [diagnosis] */
function siteFields(diagnosis) {
  return { site: diagnosis?.name, variant: diagnosis?.variant };
}

/** @param {Scope} scope */
function namedRow({ rows }) {
  const named = rows.filter((row) => row.sites.some(({ diagnosis }) => diagnosis.name === state.site));
  return named.find((row) => row.diagnosis.variant === state.variant) ?? largestFirst(named, (row) => row.allocs).at(0);
}

/**
 * Returns the row that the state names. It is null if only the other side has
 * the site, which stays chosen for the way back.
 * @param {Scope} scope
 */
function chosenSite(scope) {
  const row = namedRow(scope);
  if (row || !state.site) return row;
  const other = scope.m === doc.after ? doc.before : doc.after;
  if (other && namedRow(scopeOf(other, state.workload))) return null;
  if (![scope.m, other].some((m) => m?.diagnoses.some(({ name }) => name === state.site))) drop("site", "site");
  remember(siteFields());
  return undefined;
}

/** Stands in for a site that only the other side has. @param {Scope} scope */
function absentSite({ m }) {
  return h("p.empty", h("code", state.site), ` was not seen to allocate ${m.side} the change.`);
}
