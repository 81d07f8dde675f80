// Draws a workload's heap, collections and pauses over time.

// tickStep returns a round step that divides a range into at most five parts.
function tickStep(range, base, factors) {
  const least = Math.max(range / 5, 1);
  const power = base ** Math.floor(Math.log(least) / Math.log(base));
  return power * (factors.find((factor) => power * factor >= least) ?? base);
}

function ticks(range, step) {
  return Array.from({ length: Math.floor(range / step) + 1 }, (_, i) => i * step);
}

// stepsOfTime turns a timeline's lists into one list of steps.
function stepsOfTime({ timeline: t, duration_ns }) {
  return (t?.heap_low ?? []).map((low, i) => {
    const from = i * t.step_ns;
    const length = Math.max(Math.min(t.step_ns, duration_ns - from), 1);
    return {
      from, to: from + length, low, high: t.heap_high[i], goal: t.heap_goal[i], cycles: t.cycles[i], pause: t.pause_ns[i],
      collecting: Math.min(t.gc_ns[i] / length, 1), paused: Math.min(t.pause_ns[i] / length, 1),
    };
  });
}

// timelineTops returns the tops of the axes, which charts side by side share.
function timelineTops(costs) {
  const steps = costs.flatMap(stepsOfTime);
  const share = (name) => Math.ceil(20 * most(steps, (step) => step[name])) / 20 || 1;
  return { heap: 1.05 * most(steps, (step) => Math.max(step.high, step.goal)) || 1, collecting: share("collecting"), paused: share("paused") };
}

function timeline(cost, tops) {
  const steps = stepsOfTime(cost);
  if (steps.length === 0) return empty("No timeline was recorded.");
  const readout = h("p.note.readout", { role: "status" }, "Point at the chart, or focus it and use the arrow keys.");
  const frame = h(".timeline", { tabindex: 0, role: "application", "aria-label": "Timeline. The left and right arrow keys move through it." });
  const [left, right, height, end] = [62, 14, 322, steps.at(-1).to];
  const x = (ns) => left + (ns / end) * (frame.clientWidth - left - right);
  const cursor = svg("rect.cursor", { y: 18, height: height - 40 });
  let at = -1;

  function lane(title, top, bottom, limit, marks, format) {
    const y = (value) => bottom - (value / limit) * (bottom - top);
    return {
      y,
      axis: [svg("text.title", { x: left, y: top - 7 }, title), marks.map((value) => [
        svg("line.grid", { x1: left, x2: x(end), y1: y(value), y2: y(value) }),
        svg("text.value", { x: left - 6, y: y(value) + 4 }, format(value)),
      ])],
    };
  }

  function draw() {
    const heap = lane("Heap", 18, 166, tops.heap, ticks(tops.heap, tickStep(tops.heap, 2, [1, 2])), size);
    const collecting = lane("Time with a collection under way", 196, 232, tops.collecting, [0, tops.collecting], percent);
    const paused = lane("Time with the world stopped", 262, 298, tops.paused, [0, tops.paused], percent);
    const outline = (y, name) => steps.flatMap((step) => [`${x(step.from)},${y(step[name])}`, `${x(step.to)},${y(step[name])}`]);
    const area = (y, name, below) => svg("polygon", {
      class: name, points: [...outline(y, name), ...(below ? outline(y, below).reverse() : [`${x(end)},${y(0)}`, `${x(0)},${y(0)}`])].join(" "),
    });
    const times = ticks(end, tickStep(end, 10, [1, 2, 5]));
    fill(frame, svg("svg", { width: frame.clientWidth, height, "aria-hidden": "true" },
      heap.axis, collecting.axis, paused.axis,
      area(heap.y, "low"), area(heap.y, "high", "low"), area(collecting.y, "collecting"), area(paused.y, "paused"),
      steps.some((step) => step.goal > 0) && svg("polyline.goal", { points: outline(heap.y, "goal").join(" ") }),
      times.map((ns) => svg("text.time", { x: Math.min(x(ns), frame.clientWidth - 22), y: height - 6 }, ns ? duration(ns) : "0")),
      cursor));
  }

  function moveTo(index) {
    const step = steps[(at = Math.max(0, Math.min(index, steps.length - 1)))];
    cursor.setAttribute("x", x(step.from));
    cursor.setAttribute("width", Math.max(x(step.to) - x(step.from), 1));
    fill(readout, h("b", `At ${duration(step.from)}: `), `heap ${size(step.low)} to ${size(step.high)}, `,
      `${plural(step.cycles, "collection")} begun, stopped for ${duration(step.pause)} of ${duration(step.to - step.from)}.`);
  }

  frame.addEventListener("pointermove", (event) => {
    const ns = ((event.clientX - frame.getBoundingClientRect().left - left) / (x(end) - left)) * end;
    moveTo(steps.findLastIndex((step) => step.from <= ns));
  });
  frame.addEventListener("keydown", (event) => {
    const index = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: steps.length }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    moveTo(index);
  });
  onResize(frame, draw);
  return [frame, readout];
}
