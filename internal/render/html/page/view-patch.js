// The Patch view, for fix: each change with what it gained, and what is left.

function fixVerdict() {
  const { rewrites, written } = doc.fix;
  if (rewrites.length === 0) return doc.problems ? "No change was made." : "No change was found that is safe and saves an allocation.";
  return `${plural(rewrites.length, "change")}. ${written ? "The files were changed." : "No file was changed; `unheap fix -w` applies the patch."}`;
}

function labelOfWorkload(id) {
  return doc.after.workloads.find((w) => w.id === workloadID(id))?.label ?? id.name;
}

function gainList(gains) {
  return h("ul.gains", gains.map((gain) => {
    const per = hasOps(gain) ? "/op" : "";
    return h("li",
      h("a", { href: linkTo("changed", { workload: workloadID(gain) }) }, labelOfWorkload(gain)),
      h("b.down", `${number(gain.before.allocs_per_op)} → ${number(gain.after.allocs_per_op)} allocs${per}`),
      note(`${size(gain.before.bytes_per_op)} → ${size(gain.after.bytes_per_op)}${per}`));
  }));
}

function rewriteCard(rewrite, index) {
  const few = 4;
  const gains = rewrite.gains ?? [];
  const tones = { "+": "added", "-": "removed", "@": "hunk" };
  return h("article.card.pane.rewrite",
    h("h2", `${index + 1}. `, prose(rewrite.title)),
    h("p.facts", [rewrite.rule, ...(rewrite.with ?? [])].map((rule) => tag(rule, "accent")), placeLink(doc.before, rewrite),
      note(`in ${shortName(rewrite.function)}`), tag(rewrite.reach_text, rewrite.tests_reach === "all" ? "good" : "warn")),
    (rewrite.caveats ?? []).map((caveat) => h("p", prose(caveat))),
    gainList(gains.slice(0, few)),
    gains.length > few && h("details", h("summary", `${number(gains.length - few)} more`), gainList(gains.slice(few))),
    h("pre.block.diff", { tabindex: 0 }, rewrite.lines.map((line) => h("div", { class: tones[line.mark] }, line.mark !== "@" && h("span.sign", line.mark), codeOf(line)))));
}

function leftCard(left) {
  const diagnosis = doc.after.diagnoses[left.diagnosis];
  const workload = workloadID(left.workload);
  return h("article.card.pane.left",
    h("h2", h("a", { href: siteLink(doc.after, diagnosis, { workload }) }, h("code", siteName(diagnosis)))),
    h("p.facts", causeTag(diagnosis.cause), placeLink(doc.after, diagnosis, { workload, ...siteFields(diagnosis) }),
      note(`${plural(left.allocs_per_op, "alloc")}${hasOps(left.workload) ? "/op" : ""} in ${labelOfWorkload(left.workload)}`)),
    (left.declined ?? []).map(({ rule, reason }) => h("p", h("b", rule ? `Declined (${rule}): ` : "Declined: "), prose(reason + "."))),
    adviceOf({ ...diagnosis, rule: "" }));
}

function patchView() {
  const { text, rewrites, left } = doc.fix;
  doc.fix.address ??= URL.createObjectURL(new Blob([text], { type: "text/x-diff" }));
  return h(".column",
    verdictOf(doc.comparison),
    text && toolbar(h("a.button", { href: doc.fix.address, download: "unheap.patch" }, "Save the patch"), note(prose("It is a unified diff, for `git apply`."))),
    rewrites.map(rewriteCard),
    left.length > 0 && h("h3", "The biggest sites left, at their lines with the patch applied"),
    left.map(leftCard));
}
