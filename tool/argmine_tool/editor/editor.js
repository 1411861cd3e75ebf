// The editor's controls. They send commands to the kernel (see session.py), and show the state that it sends back.
// The functions of view.js and caret.js come before this file. Users' text enters only as text nodes, or escaped by
// the kernel. An answer can come at any time, so showing it must not disturb what the user is typing or selecting.

const KEYS = {
  j: ["step", 1], k: ["step", -1], ArrowDown: ["step", 1], ArrowUp: ["step", -1], n: ["unsure"], "<": ["turn", -1], ">": ["turn", 1],
  "[": ["nudge", false, false], "]": ["nudge", false, true], "{": ["nudge", true, false], "}": ["nudge", true, true],
  Enter: ["confirm"], s: ["stance"], l: ["link"], Escape: ["cancel"], Delete: ["remove"], Backspace: ["remove"], u: ["undo"], U: ["redo"],
};
const REPEATABLE = ["step", "unsure", "turn", "nudge", "undo", "redo"]; // by a held key or a double click
const FINISH_PAUSE = 600; // milliseconds for which Finish is off after it was used, so that a second tap finishes nothing
const HELP = [
  ["Add", "select words with the mouse, or press t and use Shift and the arrows. Then choose a type (1 to 9)."],
  ["Keys", "while the caret is in the text, only 1 to 9 and m work, on selected words. Esc leads back to the graph and all keys."],
  ["Boundaries", "select the new words and press m. Or [ and ] move the start by a word, and { and } the end."],
  ["Link", "press l, then click the target, or reach it with j and k and press Enter. A link as target makes an undercut."],
  ["Move about", "j and k go down and up the graph, n to the next unsure item, and < and > to another document."],
];
const NOT_TYPED = "The text cannot be changed.";
const DEAD = "The kernel has stopped or restarted. To go on from what was saved, choose Run All Cells.";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Call `onDeath` once the kernel that holds this editor is gone. Returns the function that stops watching. */
function watchKernel(model, el, onDeath) {
  const checkWidget = () => el.closest(".jupyter-widgets-disconnected") && onDeath();
  model.on("comm_live_update", checkWidget);
  checkWidget();
  // ipywidgets notices only a restart that was asked for. JupyterLab also tells of a crash or a shutdown.
  const kernel = model.widget_manager?.kernel;
  const checkStatus = (_, status) => ["restarting", "autorestarting", "dead"].includes(status) && onDeath();
  kernel?.statusChanged?.connect(checkStatus);
  kernel?.disposed?.connect(onDeath);
  return () => (kernel?.statusChanged?.disconnect(checkStatus), kernel?.disposed?.disconnect(onDeath));
}

function render({ model, el }) {
  const state = () => model.get("_controls");
  let drawn; // the markup on display
  let shown = {}; // the state on display
  let itemShown; // what the item's controls were made from
  let place = null; // of the caret or the selected words, as [anchor, focus] in code points
  let awaited = null; // the ticket of the last command, until it is answered
  let failure = ""; // stays until the next command, so that the answer to one sent meanwhile does not hide it
  let finishTimer = null; // the timer that turns Finish on again
  let listClicked = false; // whether the list of documents was last used by mouse
  let dead = false;

  const text = element("div", { className: "text", contentEditable: "true", inputMode: "none", spellcheck: false });
  const graph = element("div", { className: "graph", tabIndex: 0 });
  const panes = element("div", { className: "panes" }, text, graph);
  const contents = element("select", { ariaLabel: "Document", onchange: openChosen, onpointerdown: () => (listClicked = true) });
  const [columns, legend] = [element("p", { className: "columns" }), element("div", { className: "legend" })];
  const finishButton = button("Finish", "f", finish);
  const [unsureButton, undoButton, redoButton] = [["Next unsure", "n"], ["Undo", "u"], ["Redo", "U"]].map(([words, key]) =>
    button(words, key, () => send(...KEYS[key]), { repeatable: true }),
  );
  const documentBar = element("div", { className: "group" }, finishButton, unsureButton, undoButton, redoButton);
  // The field is never replaced: it would lose the focus, and the next letters would be taken as commands.
  const nameField = element("input", { placeholder: "other…", ariaLabel: "A new name" });
  const [beforeNames, nameButtons, afterNames] = [1, 2, 3].map(() => element("span", { className: "slot" }));
  const names = element("span", { className: "group" }, nameButtons, nameField);
  const caretHint = element("span", { className: "hint" }, "The caret is in the text. Esc turns the keys back on.");
  const itemBar = element("div", { className: "bar item" }, beforeNames, names, afterNames, caretHint);
  const status = element("span", { className: "status", role: "status" });
  const cycle = element("span", { className: "cycle error", role: "status" });
  const help = HELP.map(([what, how]) => element("p", {}, element("b", {}, `${what}: `), how));
  // The root takes the focus of a click on anything else within it. If the cell took it, the keys would be
  // JupyterLab's commands.
  const root = element(
    "div",
    { className: "argmine argmine-editor tex2jax_ignore mathjax_ignore", tabIndex: -1 },
    element("div", { className: "bar" }, contents, documentBar, cycle, status),
    itemBar, panes, columns, legend, element("details", {}, element("summary", {}, "How to"), ...help),
  );
  root.dataset.lmSuppressShortcuts = "true";
  el.append(root);

  const choose = enliven(panes, (number) => send("pick", shown.ids[number] ?? null));
  const chosenNumber = () => (shown.selected ? `${shown.ids.indexOf(shown.selected.id)}` : undefined);
  const selection = () => (place && place[0] !== place[1] ? [Math.min(...place), Math.max(...place)] : null);
  const hasFocus = (part) => part.contains(document.activeElement);
  const toGraph = () => graph.focus({ preventScroll: true });

  // Commands

  function send(command, ...rest) {
    if (dead) return;
    [awaited, failure] = [Math.random(), ""];
    showStatus();
    model.send({ command, arguments: rest, seen: [shown.document, shown.selected?.id ?? null], ticket: awaited });
  }

  /** Send a command that uses up the selected words, if there are any. */
  function sendSelection(command, ...rest) {
    const span = selection();
    dropSelection();
    send(command, ...rest, span);
  }

  function dropSelection() {
    if (!selection()) return;
    place = [selection()[1], selection()[1]];
    if (placeIn(text)) getSelection().collapseToEnd();
    showItem();
  }

  /** The list keeps the focus only if it is used by keyboard. */
  function openChosen() {
    send("open", contents.selectedIndex);
    if (listClicked) toGraph();
    listClicked = false;
  }

  function finish() {
    if (finishButton.disabled) return;
    send("finish", !shown.finished);
    if (hasFocus(finishButton)) toGraph();
    finishButton.disabled = true;
  }

  function enableFinish() {
    [finishButton.disabled, finishTimer] = [false, null];
  }

  // Display

  function button(words, key, act, { repeatable, ...properties } = {}) {
    const made = element("button", { ariaKeyShortcuts: key || null, ...properties }, words);
    if (key) made.append(element("kbd", { ariaHidden: true }, key));
    made.onmousedown = (event) => event.preventDefault(); // keeps the selected words selected
    made.onclick = (event) => {
      if (event.detail < 2 || repeatable) act();
      toGraph();
    };
    return made;
  }

  /** A button for each name of a kind. */
  function choices(kind, current) {
    return shown.names[kind].map((name, index) => {
      const style = kind === "types" ? `background: ${shown.colours[index]}` : "";
      return button(name, index < 9 && `${index + 1}`, () => sendSelection("label", name), { ariaPressed: name === current, style });
    });
  }

  /** The names on offer, if any, and the controls before and after them. */
  function itemControls() {
    const { selected, linking } = shown;
    const isComponent = selected?.kind === "types";
    if (linking) return { before: [`Choose the target for ${linking}.`, button("Cancel", "Esc", () => send("cancel"))] };
    if (selection()) {
      const move = isComponent ? [button(`Move ${selected.id} here`, "m", () => sendSelection("move"))] : [];
      return { before: ["Add as"], offered: choices("types"), after: move };
    }
    if (!selected) return { before: ["Select words to add a component, or click a component or a link to change it."] };
    const stance = (name) => button(name || "no stance", "", () => send("stance", name), { ariaPressed: name === selected.stance });
    const stances = [...[...shown.names.stances, ""].map(stance), element("kbd", { ariaHidden: true }, "s")];
    return {
      before: [element("b", {}, selected.id), button("Confirm", "↵", () => send("confirm"))],
      offered: choices(selected.kind, selected.type),
      after: [
        isComponent ? element("span", { className: "group" }, ...stances) : "",
        button(isComponent ? "Link to…" : "Retarget…", "l", () => send("link")),
        button("Remove", "Del", () => send("remove")),
      ],
    };
  }

  /** Buttons are replaced only if they differ, because one that goes while it is pressed loses its click. */
  function showItem() {
    const source = JSON.stringify([shown.selected, shown.linking, shown.names, Boolean(selection())]);
    if (source === itemShown) return;
    itemShown = source;
    const { before, offered = [], after = [] } = itemControls();
    beforeNames.replaceChildren(...before);
    nameButtons.replaceChildren(...offered);
    afterNames.replaceChildren(...after);
    names.hidden = !offered.length && !hasFocus(nameField);
    if (!hasFocus(nameField)) nameField.value = "";
    root.classList.toggle("selecting", Boolean(selection()));
  }

  function showStatus() {
    const trouble = dead ? DEAD : failure;
    const [kind, words] = trouble ? ["error", trouble] : awaited ? ["waiting", "Waiting for the kernel…"] : ["", `Saved · ${shown.progress}`];
    status.className = `status ${kind}`;
    status.textContent = words;
  }

  function draw(fromTop) {
    const made = element("template", { innerHTML: (drawn = model.get("_drawing")) }).content;
    for (const part of [text, graph, columns, legend]) {
      const top = fromTop ? 0 : part.scrollTop;
      part.replaceChildren(...made.querySelector(`.${part.className}`).childNodes);
      part.scrollTop = top;
    }
    for (const each of graph.querySelectorAll(".box, a")) each.removeAttribute(each.href ? "href" : "tabindex");
    if (hasFocus(text)) setPlace(text, place ?? [0, 0]);
  }

  function show() {
    const [before, hadFocus] = [shown, hasFocus(root)];
    shown = state();
    const turned = before.document !== shown.document;
    const moved = turned || before.selected?.id !== shown.selected?.id;
    const stale = turned || drawn !== model.get("_drawing");
    notePlace();
    if (turned) place = null;
    else if (moved && !hasFocus(text) && !selection()) place = shown.selected ? null : (place ?? endOfChosen());
    if (stale) draw(turned);

    contents.selectedIndex = shown.document;
    finishButton.firstChild.data = shown.finished ? "✓ Finished" : "Finish";
    finishButton.ariaPressed = shown.finished;
    unsureButton.firstChild.data = `Next unsure (${shown.unchecked})`;
    [unsureButton.disabled, undoButton.disabled, redoButton.disabled] = [!shown.unchecked, !shown.canUndo, !shown.canRedo];
    [cycle.hidden, cycle.textContent] = [!shown.cycle.length, `Cycle: ${shown.cycle.join(" → ")}`];
    showItem();
    if (shown.ticket === awaited) awaited = null;
    if (!awaited && finishButton.disabled) finishTimer ??= setTimeout(enableFinish, FINISH_PAUSE);
    failure ||= shown.error;
    showStatus();
    root.classList.toggle("linking", Boolean(shown.linking));

    choose(chosenNumber(), hasFocus(text) && !turned ? [graph] : [text, graph]); // the text stays still under the caret
    if (hadFocus && !hasFocus(root)) toGraph();
    if (moved && hasFocus(graph)) graph.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  }

  function showContents() {
    contents.replaceChildren(...model.get("_contents").map((name) => element("option", {}, name)));
    contents.selectedIndex = state().document;
  }

  // The caret. The text is editable only so that it has one.

  function notePlace() {
    if (hasFocus(itemBar)) return; // the user is naming a type for the selected words
    const now = placeIn(text);
    place = now && (hasFocus(text) || now[0] !== now[1]) ? now : place && [place[1], place[1]];
    showItem();
  }

  /** The place at the end of the chosen component, or of the chosen link's source. */
  function endOfChosen() {
    const mark = [...text.querySelectorAll(`[data-n~="${numberOf(graph.querySelector(".chosen")?.closest(".box"))}"]`)].at(-1);
    const end = mark ? offsetOf(text, mark, mark.childNodes.length) : 0;
    return [end, end];
  }

  /** Go to the text by key: to where the caret was, or else to the end of the chosen component. */
  function toText() {
    const wanted = place ?? endOfChosen();
    text.focus({ preventScroll: true });
    setPlace(text, wanted);
  }

  // Keys

  /** In the text, what looks like typing must change nothing. Returns whether the key was dealt with. */
  function keyInText({ key, repeat }) {
    if (key === "Escape") {
      if (shown.linking) send("cancel");
      selection() ? dropSelection() : toGraph();
      if (failure === NOT_TYPED) failure = "";
    } else if (selection() && /^[1-9m]$/.test(key)) {
      keyAsCommand({ key, repeat });
    } else if ([...key].length === 1 || ["Backspace", "Delete", "Enter"].includes(key)) {
      dropSelection();
      failure = NOT_TYPED;
    } else return false;
    showStatus();
    return true;
  }

  /** Returns whether the key is a command. */
  function keyAsCommand({ key, repeat }) {
    const once = { f: finish, t: toText, m: () => sendSelection("move") };
    if (/^[1-9]$/.test(key)) once[key] = () => sendSelection("label", key - 1);
    if (selection() && ["Escape", "Delete", "Backspace", "Enter"].includes(key)) once[key] = dropSelection;
    if (Object.hasOwn(once, key)) repeat || once[key]();
    else if (Object.hasOwn(KEYS, key)) (repeat && !REPEATABLE.includes(KEYS[key][0])) || send(...KEYS[key]);
    else return false;
    return true;
  }

  function keyInNameField({ key, isComposing }) {
    if (isComposing || !["Enter", "Escape"].includes(key)) return false;
    if (key === "Enter") sendSelection("label", nameField.value);
    nameField.value = "";
    toGraph();
    return true;
  }

  /** No key is a command in the list of documents, where typing searches. */
  function keyInList({ key }) {
    listClicked = false;
    if (key === "Escape") toGraph();
    return key === "Escape";
  }

  /** Returns whether the key was dealt with. If not, the browser does with it what it always does. */
  function onKey(event) {
    const { key, target, shiftKey, altKey } = event;
    const held = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    notePlace(); // a key can come before the event of the selection
    if (target === nameField) return keyInNameField(event);
    if (held && key.toLowerCase() === "z") return keyAsCommand({ key: shiftKey ? "U" : "u" });
    if (held || (altKey && !"[]{}<>".includes(key)) || (shiftKey && key === "Enter")) return false;
    if (target === text) return keyInText(event);
    if (target === graph && shiftKey && key === "Tab") return keyAsCommand({ key: "t" });
    if (target.matches("button, summary") && key === "Enter") return false;
    if (target === contents) return keyInList(event);
    if (target !== graph && Object.hasOwn(KEYS, key)) toGraph();
    return keyAsCommand(event);
  }

  root.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (onKey(event)) event.preventDefault();
  });
  text.addEventListener("beforeinput", (event) => event.preventDefault());
  text.addEventListener("input", () => (draw(), choose(chosenNumber(), []))); // an input method cannot be stopped, only undone
  document.addEventListener("selectionchange", notePlace);
  // The panes have no size until Jupyter has laid them out, and cannot be scrolled to the first item before.
  const resizing = new ResizeObserver(() => hasFocus(text) || choose(chosenNumber()));
  resizing.observe(graph);
  model.on("change:_contents", showContents);
  model.on("change:_controls", show);
  showContents();
  show();
  const stopWatching = watchKernel(model, el, () => {
    dead = true;
    root.classList.add("dead");
    for (const part of [contents, documentBar, itemBar]) part.inert = true;
    showStatus();
  });
  return () => {
    document.removeEventListener("selectionchange", notePlace);
    resizing.disconnect();
    stopWatching();
  };
}

export default { render };
