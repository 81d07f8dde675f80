// The kinds of life: their words, their tags, and the bars that they split.

/** @type {Record<LifePart, string>} */
const lifeMeanings = {
  growing: "piles up, as a leak does",
  kept: "stays, but levels off",
  result: "the call hands it back",
  scratch: "temporary, 1 or 2 at once",
  op: "temporary, many at once",
  unknown: "not reached",
};
const lifeParts = /** @type {LifePart[]} */ (Object.keys(lifeMeanings));

/** @param {Workload} w @returns {w is Followed} */
function wasFollowed(w) {
  return w.lives !== undefined && !w.lives.missing;
}

/** @param {Site} site @returns {site is LivedSite} */
function hasLife(site) {
  return site.life !== undefined;
}

/** A site of any kind leaks if some of its objects pile up. @param {Site} site */
function grows(site) {
  return hasLife(site) && site.life.shares.growing > 0;
}

/** @param {Workload} w */
function leaks(w) {
  return w.sites.some(grows) || Boolean(w.lives?.goroutines?.length);
}

/** @param {(part: LifePart) => number} value */
function splitOf(value) {
  return /** @type {LifeSplit} */ (Object.fromEntries(lifeParts.map((part) => [part, value(part)])));
}

/** Divides each weight by its site's shares. @param {{site?: Site, value: number}[]} weights @param {boolean} ofBytes */
function splitOfSites(weights, ofBytes) {
  const split = splitOf(() => 0);
  for (const { site, value } of weights) {
    if (!site?.life) split.unknown += value;
    else for (const part of lifeParts) split[part] += part === "unknown" ? 0 : value * ((ofBytes && site.life.byte_shares) || site.life.shares)[part];
  }
  return split;
}

/** @param {Site[]} sites */
function splitByCount(sites) {
  return splitOfSites(sites.map((site) => ({ site, value: perOp(site.workload, site.count) })), false);
}

/** Adds up allocations or bytes, as the page's switch says. @param {Followed[]} workloads */
function splitOfWorkloads(workloads) {
  const figure = state.metric === "bytes" ? "bytes_per_op" : "allocs_per_op";
  return splitOf((part) => sum(workloads, ({ lives }) => (part === "unknown" ? lives[`unknown_${figure}`] : lives[figure][part])));
}

/** Returns the parts that are not empty, in the order of the kinds. @param {LifeSplit} split */
function sharesOf(split) {
  const total = sum(lifeParts, (part) => split[part]);
  return lifeParts.filter((part) => split[part] > 0).map((part) => ({ part, share: split[part] / total }));
}

/** @param {LifeSplit} split */
function mainPart(split) {
  return largestFirst(lifeParts, (part) => split[part])[0];
}

/** Words the largest parts. @param {LifeSplit} split */
function splitText(split, few = lifeParts.length) {
  return largestFirst(sharesOf(split), ({ share }) => share).slice(0, few).map(({ part, share }) => `${percent(share)} ${part}`).join(", ");
}

/** @param {LifeSplit} split */
function lifeBar(split) {
  return h(".stack.lives", { role: "img", "aria-label": splitText(split) }, sharesOf(split).map(({ part, share }) =>
    h("i", { "data-life": part, title: `${percent(share)} ${part}: ${lifeMeanings[part]}`, style: { "flex-grow": 100 * share } })));
}

/** @param {LifePart} part @param {string} [figure] */
function lifeKey(part, figure, meaning = lifeMeanings[part]) {
  return [h("i", { "data-life": part }), h("b", part, figure && ` ${figure}`), " ", meaning];
}

/** Returns the parts that some workloads can have: a program has no result. @param {Workload[]} workloads */
function possibleParts(workloads) {
  return lifeParts.filter((part) => part !== "result" || workloads.some(hasOps));
}

/** Names the main kind of some sites, and growth however small its share. @param {Site[]} sites */
function lifeTags(sites) {
  const lived = sites.filter(hasLife);
  if (lived.length === 0) return [];
  const main = lived.length === 1 ? lived[0].life.kind : mainPart(splitByCount(lived));
  /** @param {LifePart} part */
  const tagOf = (part, text = String(part)) => h("span.tag.life", { "data-life": part, title: lifeMeanings[part] }, text);
  return [tagOf(main), main !== "growing" && lived.some(grows) && tagOf("growing", "some growing")];
}

/** Lets a search find sites by holder, and by kind as in life:kept. @param {Site[]} sites */
function lifeSearchText(sites) {
  return sites.map((site) => {
    if (!hasLife(site)) return wasFollowed(site.workload) ? "life:unknown" : "";
    return [...sharesOf({ ...site.life.shares, unknown: 0 }).map(({ part }) => `life:${part}`), site.life.held_by].join(" ");
  }).join(" ");
}

/** @param {Workload[]} workloads */
function lifeSwitch(workloads) {
  return workloads.some(wasFollowed) &&
    choice("metric", "Split lives by", [["allocs", "Allocations"], ["bytes", "Bytes"]], state.metric === "bytes" ? "bytes" : "allocs");
}

/** @param {Workload[]} workloads */
function lifeLegend(workloads) {
  return workloads.some(wasFollowed) && h("p.legend.life-keys", possibleParts(workloads).map((part) => h("span", lifeKey(part))));
}

/** The column of the Workloads view. @param {Workload[]} workloads @returns {Column<Workload> | false} */
function lifeColumn(workloads) {
  /** @param {Workload} w */
  const cell = (w) => {
    if (!wasFollowed(w)) return w.lives && h("span.tag.warn", { title: w.lives.missing }, "lives are missing");
    const split = splitOfWorkloads([w]);
    return sharesOf(split).length > 0 && twoLines(lifeBar(split), h("span", splitText(split, 2)));
  };
  return workloads.some((w) => w.lives) && {
    title: "Lives",
    hint: "What becomes of the steady allocations, or of all of a program's.",
    value: (w) => String(wasFollowed(w) ? lifeParts.indexOf(mainPart(splitOfWorkloads([w]))) : lifeParts.length),
    cell,
  };
}

/**
 * One bar for the workloads on show. Choosing a key searches for its sites.
 * @param {Scope} scope @param {(query: string) => void} toggleSearch
 */
function lifeSummary({ workloads, sites }, toggleSearch) {
  const followed = workloads.filter(wasFollowed);
  const split = splitOfWorkloads(followed);
  const parts = lifeParts.filter((part) => split[part] > 0 || (part === "growing" && sites.some(grows)));
  if (parts.length === 0) return null;
  const total = sum(lifeParts, (part) => split[part]);
  /** @param {number} x */
  const format = (x) => (state.metric === "bytes" ? size(x) : number(x < 100 ? x : Math.round(x)));
  /** @param {number} x */
  const withUnit = (x) => format(x) + (state.metric === "bytes" ? "" : ` alloc${format(x) === "1" ? "" : "s"}`) + (followed.every(hasOps) ? "/op" : "");
  const which = [followed.some(hasOps) && "steady", followed.length < workloads.length && `in ${followed.length} of ${workloads.length} workloads`];
  return h(".card.life-summary",
    h(".toolbar", h("span", h("b", withUnit(total)), " ", note(which.filter(Boolean).join(", "))), lifeBar(split), lifeSwitch(followed)),
    h("p.legend.life-keys", parts.map((part) =>
      h("button", { title: "Search for these sites", onclick: () => toggleSearch(`life:${part}`) }, lifeKey(part, split[part] > 0 ? withUnit(split[part]) : "(not steady)")))));
}
