// Colours the flame graph by life.

/** @param {FlameBox} box */
function livesIn(box) {
  return (box.lives ??= splitOfSites(box.samples, state.metric === "bytes"));
}

/**
 * Gives a box the colour of its main kind. If it has others, a strip along its
 * foot shows the split, in which growth is never too narrow to see.
 * @param {HTMLElement} element @param {FlameBox} box @param {number} pixels
 */
function paintLife(element, box, pixels) {
  const split = livesIn(box);
  element.dataset.life = mainPart(split);
  const strip = sharesOf(split)
    .map(({ part, share }) => ({ part, width: Math.max(share * pixels, part === "growing" ? 6 : 0) }))
    .filter(({ width }) => width >= 1);
  if (strip.length < 2) return;
  let x = 0;
  const stops = strip.map(({ part, width }) => `var(--life-${part}) 0 ${(x += width)}px, var(--card) 0 ${x + 1}px`);
  element.classList.add("mixed");
  element.style.setProperty("--split", `linear-gradient(90deg, ${stops.join(", ")})`);
}

/** @param {Workload[]} workloads */
function flameLifeLegend(workloads) {
  return possibleParts(workloads).map((part) => h("span", lifeKey(part, "", part === "unknown" ? "set-up or not reached" : lifeMeanings[part])));
}
