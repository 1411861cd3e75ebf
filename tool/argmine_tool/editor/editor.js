// The editor's controls. They send commands to the kernel (see session.py), and show the state that it sends back.
// The functions of view.js come before this file. Users' text enters only as text nodes, or escaped by the kernel.
// An answer can come at any time, so showing it must leave what she is typing or selecting as it is.

const KEYS = {
  j: ["step", 1], k: ["step", -1], n: ["unsure"], Enter: ["confirm"], s: ["stance"], l: ["link"], Escape: ["cancel"],
  "[": ["nudge", false, false], "]": ["nudge", false, true], "{": ["nudge", true, false], "}": ["nudge", true, true],
  Delete: ["remove"], Backspace: ["remove"], u: ["undo"], U: ["redo"], f: ["finish"], "<": ["turn", -1], ">": ["turn", 1],
};
const HELP = [
  ["Add", "select words with the mouse, or with Shift and the arrows in the text, then choose a type (1 to 9)."],
  ["Boundaries", "select the new words and press m. Or [ and ] move the start by a word, and { and } the end."],
  ["Link", "press l, then click the target, or reach it with j and k and press Enter. A link as target makes an undercut."],
  ["Move about", "j and k go down and up the graph, n to the next unsure item, and < and > to another document."],
];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function render({ model, el }) {
  const text = element("div", { className: "text", contentEditable: "true", inputMode: "none", spellcheck: false });
  const graph = element("div", { className: "graph", tabIndex: 0 });
  const panes = element("div", { className: "panes" }, text, graph);
  const contents = element("select", { ariaLabel: "Document", onchange: () => send("open", contents.selectedIndex) });
  const [documentBar, legend] = ["group", "legend"].map((className) => element("div", { className }));
  // The field is never replaced: it would lose the focus, and her next letters would be taken as commands.
  const nameField = element("input", { placeholder: "other…", ariaLabel: "A new name" });
  const [beforeNames, nameButtons, afterNames] = [1, 2, 3].map(() => element("span", { className: "slot" }));
  const names = element("span", { className: "group" }, nameButtons, nameField);
  const itemBar = element("div", { className: "bar item" }, beforeNames, names, afterNames);
  const status = element("span", { className: "status", role: "status" });
  const help = HELP.map(([what, how]) => element("p", {}, element("b", {}, `${what}: `), how));
  const root = element(
    "div",
    { className: "argmine argmine-editor tex2jax_ignore mathjax_ignore" },
    element("div", { className: "bar" }, contents, documentBar, status),
    itemBar, panes, legend, element("details", {}, element("summary", {}, "How to"), ...help),
  );
  root.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take the letters as its own commands
  el.append(root);

  const state = () => model.get("_controls");
  const choose = enliven(panes, (number) => sendHere("pick", state().ids[number] ?? null));
  let drawn; // the markup and the document on display
  let drawnDocument;
  let selection = null; // of text, as [anchor, focus] in code points
  let awaited = null; // the ticket of the last command, until it is answered
  let failure = ""; // stays until her next command, so that the answer to one sent meanwhile does not hide it
  const isNaming = () => document.activeElement === nameField;

  function post(message) {
    awaited = Math.random();
    failure = "";
    showStatus();
    model.send({ ...message, ticket: awaited });
  }
  const send = (command, ...rest) => post({ command, arguments: rest });
  const sendHere = (command, ...rest) => post({ command, arguments: rest, document: state().document });

  /** Send a command that may use up the selected text. */
  function sendSelection(command, ...rest) {
    const span = selection && [Math.min(...selection), Math.max(...selection)];
    selection = null;
    if (span && getSelection().rangeCount) getSelection().collapseToEnd();
    (span ? sendHere : send)(command, ...rest, span);
  }

  function selectedText() {
    const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
    if (!range || range.collapsed || !text.contains(range.startContainer)) return null;
    const offset = (node, at) => {
      const before = document.createRange();
      before.selectNodeContents(text);
      if (text.contains(node)) before.setEnd(node, at);
      return [...before.toString()].length;
    };
    const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection();
    return [offset(anchorNode, anchorOffset), offset(focusNode, focusOffset)];
  }

  /** The text node, and the place in it, at an offset in code points. */
  function placeOf(offset) {
    let rest = [...text.textContent].slice(0, offset).join("").length;
    const nodes = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode().length < rest) rest -= nodes.currentNode.length;
    return [nodes.currentNode, rest];
  }

  function button(words, key, onclick, properties = {}) {
    const made = element("button", { onclick, ariaKeyShortcuts: key || null, ...properties }, words, ...(key ? [element("kbd", { ariaHidden: true }, key)] : []));
    made.onmousedown = (event) => event.preventDefault(); // keeps the selected text selected
    made.addEventListener("click", () => panes.contains(document.activeElement) || graph.focus({ preventScroll: true }));
    return made;
  }

  /** A button for each type or label on offer. */
  function choices(offered, current) {
    return offered.map(([name, colour], index) => {
      const made = button(name, index < 9 && `${index + 1}`, () => sendSelection("label", name));
      return Object.assign(made, { ariaPressed: name === current, style: `background: ${colour ?? ""}` });
    });
  }

  /** The names on offer, if any, and the controls before and after them. */
  function itemControls() {
    const { selected, linking, types, labels, stances } = state();
    if (linking) return { before: [`Choose the target for ${linking}.`, button("Cancel", "Esc", () => send("cancel"))] };
    if (selection) {
      const move = selected?.isComponent ? [button(`Move ${selected.id} here`, "m", () => sendSelection("move"))] : [];
      return { before: ["Add as"], offered: choices(types), after: move };
    }
    if (!selected) return { before: ["Select words to add a component, or click a component or a link to change it."] };
    const stance = (name) => button(name || "no stance", "", () => send("stance", name), { ariaPressed: name === selected.stance });
    return {
      before: [element("b", {}, selected.id), button("Confirm", "↵", () => send("confirm"))],
      offered: choices(selected.isComponent ? types : labels.map((name) => [name]), selected.type),
      after: [
        selected.isComponent ? element("span", { className: "group" }, ...[...stances, ""].map(stance), element("kbd", { ariaHidden: true }, "s")) : "",
        button(selected.isComponent ? "Link to…" : "Retarget…", "l", () => send("link")),
        button("Remove", "Del", () => send("remove")),
      ],
    };
  }

  function showItem() {
    const { before, offered = [], after = [] } = itemControls();
    beforeNames.replaceChildren(...before);
    nameButtons.replaceChildren(...offered);
    afterNames.replaceChildren(...after);
    names.hidden = !offered.length && !isNaming();
    if (!isNaming()) nameField.value = "";
  }

  function showStatus() {
    const [kind, words] = failure ? ["error", failure] : awaited ? ["waiting", "Waiting for the kernel…"] : ["", `Saved · ${state().progress}`];
    status.className = `status ${kind}`;
    status.textContent = words;
  }

  function draw() {
    const made = element("template", { innerHTML: (drawn = model.get("_drawing")) }).content;
    const turned = drawnDocument !== state().document;
    for (const pane of [text, graph]) {
      const top = turned ? 0 : pane.scrollTop;
      pane.replaceChildren(...made.querySelector(`.${pane.className}`).childNodes);
      pane.scrollTop = top;
    }
    for (const each of graph.querySelectorAll(".box, a")) each.removeAttribute(each.href ? "href" : "tabindex");
    legend.replaceChildren(...made.querySelector(".legend").childNodes);
    drawnDocument = state().document;
  }

  function show() {
    const now = state();
    const stale = drawn !== model.get("_drawing") || drawnDocument !== now.document;
    const hadFocus = root.contains(document.activeElement);
    noteSelection();
    if (drawnDocument !== now.document) selection = null;
    if (stale) draw();
    contents.selectedIndex = now.document;
    documentBar.replaceChildren(
      button(now.finished ? "✓ Finished" : "Finish", "f", () => send("finish"), { ariaPressed: now.finished }),
      button(`Next unsure (${now.unchecked})`, "n", () => send("unsure"), { disabled: !now.unchecked }),
      button("Undo", "u", () => send("undo"), { disabled: !now.canUndo }),
      button("Redo", "U", () => send("redo"), { disabled: !now.canRedo }),
    );
    showItem();
    if (now.ticket === awaited) awaited = null;
    failure ||= now.error;
    showStatus();
    root.classList.toggle("linking", Boolean(now.linking));
    choose(now.selected ? `${now.ids.indexOf(now.selected.id)}` : undefined);
    if (hadFocus && !root.contains(document.activeElement)) graph.focus({ preventScroll: true });
    if (!stale || document.activeElement !== text) return;
    const last = [...text.querySelectorAll(".chosen")].at(-1);
    if (selection) getSelection().setBaseAndExtent(...selection.flatMap(placeOf));
    else if (last) getSelection().collapse(last, last.childNodes.length);
  }

  function showContents() {
    contents.replaceChildren(...model.get("_contents").map((name) => element("option", {}, name)));
    contents.selectedIndex = state().document;
  }

  root.addEventListener("keydown", (event) => {
    event.stopPropagation();
    const { key, target } = event;
    const held = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    if (target.matches("input, select") || (target.matches("button, summary") && key === "Enter")) return;
    if (held && key.toLowerCase() === "z") send(event.shiftKey ? "redo" : "undo");
    else if (held) return;
    else if (target !== text && (key === "ArrowDown" || key === "ArrowUp")) send("step", key === "ArrowUp" ? -1 : 1);
    else if (/^[1-9]$/.test(key)) sendSelection("label", key - 1);
    else if (key === "m") sendSelection("move");
    else if (selection && ["Escape", "Delete", "Backspace", "Enter"].includes(key)) getSelection().collapseToEnd();
    else if (Object.hasOwn(KEYS, key)) send(...KEYS[key]);
    else return;
    event.preventDefault();
  });
  nameField.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    sendSelection("label", nameField.value);
    nameField.value = "";
    graph.focus({ preventScroll: true });
  });
  // The text is editable only so that it has a caret. An input method cannot be stopped, so its work is undone.
  text.addEventListener("beforeinput", (event) => event.preventDefault());
  text.addEventListener("input", () => (draw(), show()));

  function noteSelection() {
    if (itemBar.contains(document.activeElement)) return; // she is naming a type for it
    const before = selection;
    selection = selectedText();
    if (Boolean(before) !== Boolean(selection)) showItem();
  }
  document.addEventListener("selectionchange", noteSelection);
  root.addEventListener("keydown", noteSelection, true); // a key can come before the event of the selection
  model.on("change:_contents", showContents);
  model.on("change:_controls", show);
  showContents();
  show();
  return () => document.removeEventListener("selectionchange", noteSelection);
}

export default { render };
