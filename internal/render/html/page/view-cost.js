// The Cost view: what allocating cost one workload, or two side by side.

function costView() {
  const { m } = currentScope();
  const costed = m.workloads.filter((w) => w.cost);
  const first = costed.find((w) => w.id === state.workload) ?? costed[0];
  if (!first) return [toolbar(sidePicker()), empty("The cost of this version was not measured.")];
  const neighbour = costed[costed.indexOf(first) + 1] ?? costed[costed.indexOf(first) - 1];
  const second = state.beside === "none" ? null : costed.find((w) => w.id === state.beside && w !== first) ?? neighbour;
  const shown = [first, second].filter(Boolean);
  const tops = timelineTops(shown.map((w) => w.cost));
  const others = [h("option", { value: "none" }, "Nothing"), workloadOptions(costed.filter((w) => w !== first))];
  return [
    toolbar(select("workload", "Workload", workloadOptions(costed), first.id, (workload) => go({ workload })),
      costed.length > 1 && select("beside", "Beside", others, second?.id ?? "none", (beside) => go({ beside })),
      sidePicker(), note("Measured in a second run, without the recorder.")),
    h(".pair.costs", shown.map((w) => costCard(w, tops))),
  ];
}

// costCard has six children, which line up with those of the card beside it.
function costCard(w, tops) {
  const { cost } = w;
  const { gc_cpu: gc, time } = cost;
  const per = hasOps(w) ? "/op" : "";
  const link = (view, text, fields) => h("a", { href: linkTo(view, { workload: w.id, ...fields }) }, text);
  return h("article.card.pane.cost",
    h("header", h("h2", w.label), h("p.facts", link("sites", "Sites"),
      sampledCost(w) && [link("source", "CPU by line"), link("flame", "CPU flame graph", { metric: "cpu" })],
      note(`${number(cost.samples)} CPU samples`), cost.too_few_samples && tag("too few samples", "warn"))),
    h("div", h("p.advice.conclusion", prose(cost.conclusion)), (cost.notes ?? []).map((text) => h("p.note", prose(text)))),
    h(".tiles",
      tile(`Time${per}`, duration(cost.ns_per_op), `${plural(w.allocs_per_op, "alloc")}${per}`),
      tile("GC cycles", number(cost.gc_cycles), `in ${duration(cost.duration_ns)}`),
      tile("Pauses", number(cost.stw_count), cost.stw_count > 0 && `${duration(cost.stw_total_ns)}, longest ${duration(cost.stw_max_ns)}`),
      tile("Heap peak", size(cost.heap_peak_bytes), `${plural(cost.goroutines, "goroutine")}, ${plural(cost.threads, "thread")}`)),
    section("Over time", timeline(cost, tops), h("p.legend", swatch("high", "heap, lowest to highest"), swatch("goal", "the collector's goal"))),
    section("Where the CPU went", !sampledCost(w) ? note("There are too few samples to say.") : divided([
      ["work", "the work itself", cost.samples > 0 ? Math.max(0, 1 - cost.alloc_cpu_share - cost.gc_cpu_share) : 0],
      ["allocating", "allocating", cost.alloc_cpu_share],
      ["collecting", "background marking", gc.background],
      ["assisting", "assists", gc.assist],
      ["sweeping", "sweeping", gc.sweep],
      ["waiting", "other collector work", gc.other],
    ])),
    section("Where the workload's time went", divided([
      ["work", "running", time.running_ns],
      ["assisting", "assisting", time.assisting_ns],
      ["sweeping", "sweeping", time.sweeping_ns],
      ["paused", "paused", time.paused_ns],
      ["waiting", "waiting for a CPU", time.waiting_ns],
    ])));
}

function swatch(tone, ...text) {
  return h("span", h("i", { class: tone }), text);
}

// divided draws [tone, name, value] parts as one bar with its legend.
function divided(parts) {
  const total = sum(parts, ([, , value]) => value);
  if (total === 0) return note("Nothing was recorded.");
  return [
    h(".stack.tall", parts.map(([tone, name, value]) => value > 0 && h("i", { class: tone, title: name, style: { "flex-grow": (100 * value) / total } }))),
    h("p.legend", parts.map(([tone, name, value]) => swatch(tone, `${name} `, h("b", percent(value / total))))),
  ];
}
