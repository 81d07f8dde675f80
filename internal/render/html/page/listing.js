// Shows source: coloured, with figures in the margin and spans marked.

// tokenClasses follows the classes of highlight.go.
const tokenClasses = ["", "keyword", "quoted", "number", "comment", "predeclared", "called"];

// codeOf draws a line. A mark has from and to, in bytes as Go counts them, a
// tone, and perhaps a badge to put before it. A later mark covers an earlier.
function codeOf(line, marks = []) {
  const bytes = new TextEncoder().encode(line.text);
  const tokens = [];
  for (let i = 0, spans = line.spans ?? []; i < spans.length; i += 3) {
    tokens.push({ from: spans[i], to: spans[i + 1], tone: tokenClasses[spans[i + 2]] });
  }
  const edges = [0, bytes.length, ...[...tokens, ...marks].flatMap((span) => [span.from, span.to])];
  const cuts = [...new Set(edges)].filter((at) => at <= bytes.length).sort((a, b) => a - b);
  const decoder = new TextDecoder();
  return cuts.slice(0, -1).map((from, i) => {
    const covers = (span) => span.from <= from && from < span.to;
    const text = decoder.decode(bytes.subarray(from, cuts[i + 1]));
    const [token, mark] = [tokens.find(covers), marks.findLast(covers)];
    const piece = token ? h("span", { class: token.tone }, text) : text;
    const badges = marks.filter((m) => m.badge && m.from === from).map((m) => h("span.badge", { "data-badge": m.badge, class: m.tone }));
    return [badges, mark ? h("mark", { class: mark.tone, onclick: mark.onclick }, piece) : piece];
  });
}

// marksOn turns the places that touch a line into its marks. A place without a
// column stands for all of its line.
function marksOn(line, at, places) {
  const indent = line.text.length - line.text.replace(/^[\t ]+/, "").length;
  return places
    .filter(({ place }) => fileKey(place) === fileKey(at) && place.line <= at.line && at.line <= (place.end_line || place.line))
    .map(({ place, badge, ...mark }) => ({
      ...mark,
      badge: place.line === at.line && badge,
      from: place.line === at.line && place.column ? place.column - 1 : indent,
      to: place.end_line === at.line && place.end_column ? place.end_column - 1 : Infinity,
    }));
}

// snippet shows one place on its line alone, without the indentation.
function snippet(m, place, tone) {
  const line = lineAt(m, place);
  if (!line) return null;
  const indent = { from: 0, to: line.text.search(/[^\t ]|$/), tone: "indent" };
  return h("code.snippet", codeOf(line, [indent, ...marksOn(line, place, [{ place, tone }])]));
}

function codeBlock(lines) {
  return h("pre.block", lines.map((line) => [codeOf(line), "\n"]));
}

// around cuts a file's excerpts down to so many lines on each side of a place.
function around(excerpts, place, reach) {
  let first = sum(excerpts, (e) => Math.max(0, Math.min(e.lines.length, place.line - e.line))) - reach;
  return excerpts.flatMap((e) => {
    const [from, to] = [Math.max(0, first), Math.max(0, first + 2 * reach + 1)];
    first -= e.lines.length;
    return from < Math.min(to, e.lines.length) ? { ...e, line: e.line + from, lines: e.lines.slice(from, to) } : [];
  });
}

// listing shows excerpts of one file. marked holds {place, tone, badge}, and
// current is the line to stand out. pick(row) makes the sites choosable, and
// below(line) may return something to put under a line.
function listing(scope, excerpts, { marked = [], current, pick, below } = {}) {
  const figures = linesOf(scope);
  const listed = excerpts.flatMap((e) => e.lines.map((_, i) => figures.get(lineKey({ ...e, line: e.line + i })))).filter(Boolean);
  const margins = marginsOf(scope).filter((margin, column) => column === 0 || listed.some(margin.value));
  const across = (tone, content) => h("tr", { class: tone }, h("td", { colspan: margins.length + 2 }, content));

  function row(excerpt, line, i) {
    const at = { module: excerpt.module, file: excerpt.file, line: excerpt.line + i };
    const own = figures.get(lineKey(at));
    const rows = largestFirst(own?.rows ?? [], (r) => r.allocs);
    const sites = rows.map((r) => ({ place: r.diagnosis, tone: "allocates", onclick: () => pick(r) })).reverse();
    const cells = margins.map((margin, column) => {
      const value = own ? margin.value(own) : 0;
      const text = value > 0 && margin.format(value);
      const label = `${text} allocations on line ${at.line}: show why`;
      return h("td.margin", { class: margin.minor && "minor", style: text && margin.total ? { "--heat": Math.sqrt(value / margin.total) } : null },
        text && column === 0 ? h("button", { "aria-label": label, onclick: () => pick(rows[0]) }, text) : text);
    });
    const extra = below?.(at.line);
    return [
      h("tr", { "data-line": at.line, class: at.line === current && "current" }, cells,
        h("td.line-number", String(at.line)),
        h("td.code", { style: { "--tabs": line.text.search(/[^\t]|$/) } }, codeOf(line, marksOn(line, at, [...sites, ...marked])))),
      extra && across("inset", extra),
    ];
  }

  return h("table.listing",
    h("thead", h("tr", margins.map((margin) => h("th", { title: margin.hint, class: margin.minor && "minor" }, margin.title, margin.unit && h("div", margin.unit))),
      h("th"), h("th.path", pathOf(scope.m, excerpts[0])))),
    h("tbody", excerpts.map((excerpt, i) => [i > 0 && across("gap", "⋯"), excerpt.lines.map((line, j) => row(excerpt, line, j))])));
}

// sourceNear shows the lines around a place in a box of their own. Choosing a
// site in it leads to that site.
function sourceNear(scope, place, marked) {
  const excerpt = excerptAt(scope.m, place);
  if (!excerpt) return empty(place.file ? `The source of ${where(scope.m, place)} is not in this report.` : "There is no source to show.");
  const pick = (row) => (location.hash = siteLink(scope.m, row.diagnosis));
  const box = h(".scroll.source", { tabindex: 0 }, listing(scope, around([excerpt], place, 40), { marked, current: place.line, pick }));
  requestAnimationFrame(() => reveal(box.querySelector(".current"), true));
  return box;
}
