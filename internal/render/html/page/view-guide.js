// The Guide view: guide.html, followed by a lesson for each cause.

function guideView() {
  const guide = document.getElementById("guide").content.cloneNode(true);
  for (const part of guide.querySelectorAll("[data-view]")) {
    if (!viewsOf().some((view) => view.name === part.dataset.view)) part.remove();
  }
  fill(guide.getElementById("lessons"), doc.lessons.map((lesson) => h("details.way",
    h("summary", causeTag(lesson.cause), " ", prose(lesson.title)),
    lesson.text.split("\n\n").map((paragraph) => h("p", prose(paragraph))),
    lesson.before && h(".pair", section("This allocates", codeBlock(lesson.before)), section("This allocates less", codeBlock(lesson.after))))));
  return guide;
}
