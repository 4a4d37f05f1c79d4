// The page as a person sees it, with open shadow roots in their hosts' places.
const UNSEEN = new Set(["SCRIPT", "STYLE", "TEMPLATE", "NOSCRIPT"]);
const inert = document.implementation.createHTMLDocument();
const tidy = text => (text ?? "").replace(/\s+/g, " ").trim();
const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;

function childrenOf(node) {
  const slotted = node.assignedNodes?.() ?? [];
  return slotted.length ? slotted : [...(node.shadowRoot ?? node).childNodes];
}

// Not `children`, which in a form may be the field of that name.
const childElements = node => childrenOf(node).filter(child => child.nodeType === 1 && !UNSEEN.has(child.nodeName));

function elements(root = document.documentElement, found = []) {
  found.push(root);
  for (const child of childElements(root)) elements(child, found);
  return found;
}

function textOf(node) {
  if (node.nodeType === 3) return node.data;
  return node.nodeType !== 1 || UNSEEN.has(node.nodeName) ? "" : childrenOf(node).map(textOf).join("");
}

function within(element, test) {
  for (let each = element; each; each = parentOf(each)) if (test(each)) return each;
  return null;
}

function isShown(element) {
  const box = element.getBoundingClientRect();
  return box.width > 1 && box.height > 1 && element.checkVisibility({visibilityProperty: true});
}

const isDisabled = element => element.matches(":disabled, [aria-disabled=true]");
const CLICKABLE = "a[href], button, summary, [onclick], input, select, textarea, [role=button], " +
  "[role=link], [role=tab], [role^=menuitem], [role=option], [role=checkbox], [role=radio], " +
  "[role=switch], [role=combobox], [role=treeitem], [contenteditable]:not([contenteditable=false])";

// React and Vue leave no mark on an element that listens, except the cursor that its author gave it.
function isClickable(element) {
  const points = each => each && getComputedStyle(each).cursor === "pointer";
  return element.matches(CLICKABLE) || (points(element) && !points(parentOf(element)));
}

// What an element's computed style says to a reader, as declarations that `reading/html/style.py` takes.
const COMPUTED = "data-advent-computed";
const INHERITED = ["visibility", "white-space", "color", "font-family", "cursor", "user-select"];
const USUAL = {"content-visibility": "visible", opacity: "1", "flex-direction": "row", float: "none",
  clip: "auto", "clip-path": "none", transform: "none", "text-indent": "0px", "animation-name": "none",
  "text-decoration-line": "none", "background-color": "rgba(0, 0, 0, 0)", filter: "none", scale: "none",
  zoom: "1", "vertical-align": "baseline"};

function looksOf(element) {
  const style = getComputedStyle(element), parent = parentOf(element);
  const above = parent && getComputedStyle(parent), said = {};
  if (style.display === "none") return "display:none";
  if (!style.display) return "";  // it has left the page
  for (const name of INHERITED)
    if (style.getPropertyValue(name) !== above?.getPropertyValue(name)) said[name] = style.getPropertyValue(name);
  for (const name in USUAL)
    if (style.getPropertyValue(name) !== USUAL[name]) said[name] = style.getPropertyValue(name);
  if (style.webkitTextFillColor !== above?.webkitTextFillColor) said.color = style.webkitTextFillColor;
  const isLifted = style.position === "absolute" || style.position === "fixed";
  // Its parent's layout makes a block of each item, which still stands in a row.
  if ((style.display !== "inline" || element.nodeName === "DIV") && !(style.display === "block" && /flex|grid/.test(above?.display)))
    said.display = style.display;
  if (isLifted) said.position = style.position;
  if (style.fontSize !== above?.fontSize && Math.min(parseFloat(style.fontSize), parseFloat(above?.fontSize)) <= 1)
    said["font-size"] = style.fontSize;
  if (style.backgroundImage !== "none") said["background-image"] = "image";
  if (style.backgroundClip === "text" || parseFloat(style.webkitTextStrokeWidth)) said["background-clip"] = "text";
  if (parseFloat(style.transitionDuration) && /all|opacity|visibility/.test(style.transitionProperty)) said.transition = "all";
  if (style.display.startsWith("inline"))
    for (const name of ["margin-left", "margin-right", "padding-left", "padding-right"])
      if (parseFloat(style.getPropertyValue(name)) > 0) said[name] = style.getPropertyValue(name);
  if (style.display.startsWith("inline-") && element.childNodes.length === 1) {  // wider than its words?
    const words = new Range();
    words.selectNodeContents(element);
    if (element.offsetWidth > words.getBoundingClientRect().width + 3) said["padding-right"] = "3px";
  }
  const mayMove = style.position !== "static" || said.transform ||
    Math.min(parseFloat(style.marginLeft), parseFloat(style.marginTop)) < 0;
  if ((mayMove || style.overflow !== "visible") && element.getClientRects().length) {
    const box = element.getBoundingClientRect();
    if (style.overflow !== "visible" && Math.min(box.width, box.height) <= 1)
      Object.assign(said, {overflow: "hidden", width: `${box.width}px`, height: `${box.height}px`});
    // No scrolling reaches it, unless it is a slide or a row in a box that scrolls by itself.
    const isOff = style.direction === "ltr" && (box.right + scrollX < 0 || box.bottom + scrollY < 0);
    const slides = each => each !== document.body && each !== document.documentElement &&
      getComputedStyle(each).overflow !== "visible";
    const isFar = isLifted && Math.min(parseFloat(style.left), parseFloat(style.top)) < -800;
    if (isFar || (isOff && !within(parent, slides)) || (isLifted && parseFloat(style.left) > 2000))
      Object.assign(said, {position: "absolute", left: "-9999px"});
  }
  return Object.entries(said).map(([name, value]) => `${name}:${value}`).join(";");
}

// A copy that runs nothing. `instead` may give the nodes that stand for an element's children.
function copy(node, instead = () => null) {
  const given = instead(node);
  const isFrames = node.nodeName === "FRAMESET" || (given && /^I?FRAME$/.test(node.nodeName));
  const made = isFrames ? inert.createElement(node === document.body ? "body" : "div")
    : inert.importNode(node, false);
  if (node.nodeType === 1 && !UNSEEN.has(node.nodeName) && !node.ownerSVGElement) {
    const looks = looksOf(node);
    if (looks || node === document.documentElement) made.setAttribute(COMPUTED, looks);
    else made.removeAttribute(COMPUTED);
  }
  if (isFrames && node.src) made.dataset.frame = node.src;
  // A frame's addresses must hold in the page that it is put into.
  for (const name of window === top ? [] : ["href", "src"])
    if (typeof node[name] === "string" && made.hasAttribute?.(name) && node.nodeName !== "SCRIPT")
      made.setAttribute(name, node[name]);
  // A shadow root's styles do not reach the page, nor do a frame's.
  const reaches = child => child.nodeName !== "STYLE" || (window === top && child.getRootNode() === document);
  for (const child of given ?? childrenOf(node).filter(reaches).map(each => copy(each, instead)))
    made.appendChild(child);
  return made;
}

// The markup, with a numbered comment in place of each of `frames`.
function markup(frames, mark, rowsOf = () => null) {
  const instead = node => frames.includes(node)
    ? [inert.createComment(mark + frames.indexOf(node))] : rowsOf(node);
  const doctype = document.doctype ? "<!DOCTYPE html>" : "";
  if (window === top) return doctype + copy(document.documentElement, instead).outerHTML;
  const isEmpty = !document.body || !(frames.length || tidy(textOf(document.body)));
  return isEmpty ? "" : copy(document.body, instead).innerHTML;
}

// A frame that floats in a corner is a chat or a consent box.
function holdsContent(frame) {
  const box = frame.getBoundingClientRect();
  const floats = within(frame, each => getComputedStyle(each).position === "fixed");
  const fills = box.width * box.height > innerWidth * innerHeight / 2;
  return isShown(frame) && box.width >= 100 && box.height >= 30 && (!floats || fills);
}
