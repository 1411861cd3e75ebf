// The browser's caret and selection within an element, as offsets in code points, which is how Python counts.

function offsetOf(within, node, at) {
  const before = document.createRange();
  before.selectNodeContents(within);
  if (within.contains(node)) before.setEnd(node, at);
  return [...before.toString()].length;
}

/** The offsets of the selection's anchor and focus, or null if it begins outside the element. */
function placeIn(within) {
  const selection = getSelection();
  if (!selection.rangeCount || !within.contains(selection.getRangeAt(0).startContainer)) return null;
  const { anchorNode, anchorOffset, focusNode, focusOffset } = selection;
  return [offsetOf(within, anchorNode, anchorOffset), offsetOf(within, focusNode, focusOffset)];
}

/** Select from one offset to another. */
function setPlace(within, place) {
  const characters = [...within.textContent];
  const inNode = (offset) => {
    let rest = characters.slice(0, offset).join("").length;
    const nodes = document.createTreeWalker(within, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode()?.length < rest) rest -= nodes.currentNode.length;
    return [nodes.currentNode, rest];
  };
  getSelection().setBaseAndExtent(...place.flatMap(inNode));
}
