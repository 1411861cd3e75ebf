// What the view does where scripts run: it lights up links, follows clicks, and keeps its two panes in step.

/** The number of the component or relation that an element shows. Of overlapping marks, that of the innermost. */
function numberOf(element) {
  return element?.closest("[data-n]")?.dataset.n.split(" ").at(-1);
}

/** Bring a `.panes` element to life. `onPick` takes over what a click does. Returns the function that chooses. */
function enliven(panes, onPick) {
  const [text, graph] = panes.children;
  const all = (selector) => [...panes.querySelectorAll(selector)];
  const placed = new Map(); // where this script last scrolled each pane to, so that only the reader's scrolling leads
  const scrolls = (pane) => pane.scrollHeight > pane.clientHeight + 1;
  let chosen;
  panes.dataset.live = "";

  function mark(name, elements) {
    for (const element of all(`.${name}`)) element.classList.remove(name);
    for (const element of elements) element.classList.add(name);
  }

  function light(number) {
    const ends = (link) => [numberOf(link.closest(".box")), link.dataset.target];
    const links = all(".link").filter((link) => [link.dataset.n, ...ends(link)].includes(number));
    const near = new Set([number, ...links.flatMap(ends)]);
    mark("near", all(".box, mark").filter((each) => each.dataset.n.split(" ").some((own) => near.has(own))));
  }

  function reveal(pane, number) {
    const element = pane.querySelector(`[data-n~="${number}"]`);
    if (!element) return;
    const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 3;
  }

  /** Mark an item as chosen, and scroll to it in the panes `shownIn`. */
  function choose(number, shownIn = [text, graph]) {
    chosen = number;
    mark("chosen", all(`[data-n~="${number}"]`));
    light(number);
    const box = graph.querySelector(`[data-n="${number}"]`)?.closest(".box");
    for (const pane of shownIn) reveal(pane, numberOf(box));
    for (const pane of [text, graph]) placed.set(pane, pane.scrollTop);
  }

  function pick(event) {
    const anchor = event.target.closest("a");
    if (anchor) {
      event.preventDefault();
      event.stopPropagation(); // or Jupyter would follow it to the first view of the same document
    } else if (event.type === "click" && !getSelection().isCollapsed && panes.contains(getSelection().anchorNode)) {
      return; // the reader is selecting text
    }
    const number = anchor && !onPick ? anchor.closest(".link").dataset.target : numberOf(event.target);
    if (onPick) return onPick(number);
    choose(number);
    // Where the panes are shown whole, one above the other, it is the page that has to move.
    const twin = (anchor || text.contains(event.target) ? graph : text).querySelector(`[data-n~="${number}"]`);
    if (anchor) twin.focus({ preventScroll: true });
    if (anchor || text.offsetTop !== graph.offsetTop) twin?.scrollIntoView({ block: anchor ? "nearest" : "center" });
  }

  /** Put the component at the reading line of one pane on the same line in the other. */
  function follow(leader, follower) {
    if (placed.get(leader) === leader.scrollTop || !scrolls(follower)) return;
    placed.delete(leader);
    const within = (element, pane) => element.getBoundingClientRect().top - pane.getBoundingClientRect().top;
    const progress = leader.scrollTop / (leader.scrollHeight - leader.clientHeight);
    const line = progress * 0.8 * leader.clientHeight;
    const element = [...leader.querySelectorAll(".box, mark")].find((each) => within(each, leader) >= line);
    const twin = element && follower.querySelector(`[data-n~="${numberOf(element)}"]`);
    if (twin) follower.scrollTop += within(twin, follower) - line;
    placed.set(follower, follower.scrollTop);
  }

  panes.addEventListener("click", pick, true);
  panes.addEventListener("keydown", (event) => event.key === "Enter" && !onPick && pick(event));
  panes.addEventListener("mouseover", (event) => light(numberOf(event.target) ?? chosen));
  panes.addEventListener("mouseleave", () => light(chosen));
  panes.addEventListener("focusin", (event) => {
    if (!onPick && event.target.matches(".box:focus-visible")) choose(numberOf(event.target));
  });
  text.addEventListener("scroll", () => follow(text, graph));
  graph.addEventListener("scroll", () => follow(graph, text));
  return choose;
}

/** Words as a search compares them: without case, accents and quotation marks, and with one kind of space and dash. */
function plain(words) {
  const letters = words.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f\p{Cf}\p{Quotation_Mark}`ʼ]/gu, "");
  return letters.replace(/\p{Dash}+/gu, "-").replace(/\s+/g, " ").trim();
}

/** What a hit must contain: each phrase in double quotation marks, and each other word. */
function searchTerms(query) {
  const parts = query.split(/["“”„]/).map(plain);
  return parts.flatMap((part, index) => (index % 2 ? [part] : part.split(" "))).filter(Boolean);
}

/** Point a Previous or Next link to a section, or hide it if there is none. */
function pointTo(link, section) {
  if (!link) return;
  link.hidden = !section;
  if (section) link.setAttribute("href", `#${section.id}`);
}

/** Enliven every view on the page that is not yet live, and the search of a page's contents. */
function enlivenAll() {
  for (const panes of document.querySelectorAll(".argmine .panes:not([data-live])")) enliven(panes);
  const search = document.querySelector(".argmine-page nav input");
  if (!search) return;
  const [entries, sections] = ["nav li", "section"].map((selector) => [...document.querySelectorAll(selector)]);
  const wordsOf = (section) => [...section.querySelectorAll("h2, .columns, .text")].map((each) => each.textContent);
  let texts;
  search.hidden = false;
  search.addEventListener("input", () => {
    texts ??= sections.map((section) => plain(wordsOf(section).join(" ")));
    const wanted = searchTerms(search.value);
    sections.forEach((section, index) => {
      section.hidden = entries[index].hidden = !wanted.every((term) => texts[index].includes(term));
    });
    const hits = sections.filter((section) => !section.hidden);
    hits.forEach((section, index) => {
      pointTo(section.querySelector("[rel=prev]"), hits[index - 1]);
      pointTo(section.querySelector("[rel=next]"), hits[index + 1]);
    });
    search.nextElementSibling.value = wanted.length ? `${hits.length} of ${entries.length}` : "";
  });
}
