// Scrolls, and presses what loads more. MORE, BARE_MORE and COSTS come from load_more.py.
const pause = milliseconds => new Promise(done => setTimeout(done, milliseconds));
const frame = () => Promise.race([new Promise(requestAnimationFrame), pause(100)]);
const idle = new WeakMap(), tried = new Set();
let pressed = [], strayed = false, avoided = "";

const unpaged = path => path.replace(/([/_-](page|p)?[/-]?\d{1,4})?(\.\w+)?\/?$/i, "");
const isThisPage = url => url.origin === location.origin && unpaged(url.pathname) === unpaged(location.pathname);

function begin() {
  const stay = event => event.preventDefault();
  addEventListener("submit", event => { stay(event); event.stopImmediatePropagation(); }, true);
  addEventListener("click", event => {
    const link = event.composedPath().find(each => each.href);
    if (link && link.protocol !== "javascript:") stay(event);
  });
  window.open = () => null;
  window.navigation?.addEventListener("navigate", event => {
    const url = new URL(event.destination.url);
    const isRoute = /^#[!/]/.test(url.hash) && unpaged(url.hash.split("?")[0]) !== unpaged(location.hash.split("?")[0]);
    if (!event.destination.sameDocument) stay(event);
    else if (pressed.length && (!isThisPage(url) || isRoute)) strayed = true;
  });
  for (const scroller of scrollers()) scroller.scrollTo({top: 0, behavior: "instant"});
  return frame().then(frame).then(() => noteRows());
}

const labelOf = control => tidy(textOf(control)) || tidy(control.value ?? "") || tidy(control.ariaLabel);
const inMenu = element => within(element, each => each.matches("nav, header, [role=menu], [role=navigation], [aria-haspopup]:not([aria-haspopup=false])"));

// Whatever language its label is in, a control's name in the markup is mostly English.
const isNamedMore = element => element.matches("button, a, [role=button]")
  && /load[-_]?more|show[-_]?more/i.test(`${element.id} ${element.getAttribute("class")}`);

function leaves(control) {
  const button = within(control, each => each.matches("button, input"));
  if (button?.form && button.type !== "button") return true;
  const link = within(control, each => each.matches("a[href]"));
  if (!link || /^(#(?![!/])|javascript:|$)/.test(link.getAttribute("href"))) return false;
  // A link to this list's next page is there for browsers without scripts, and `begin` holds it back.
  return link.target === "_blank" || !URL.canParse(link.href) || !isThisPage(new URL(link.href))
    || !/\d/.test(link.getAttribute("href"));
}

function offers() {
  const found = [];
  for (const element of elements(document.body)) {
    if (element.childElementCount > 4 || element.textContent.length > 200) continue;
    const label = typeof element.value === "number" ? tidy(textOf(element)) : labelOf(element);
    const loads = MORE.test(label) || isNamedMore(element);
    if (!(loads || BARE_MORE.test(label)) || COSTS.test(label) || !isShown(element)) continue;
    // The innermost element with the label stands for the control around it.
    if (found.length && within(element, each => each === found.at(-1))) found.pop();
    if (loads || (within(element, isClickable) && !inMenu(element))) found.push(element);
  }
  return found.filter(each => !within(each, control => control.matches("[aria-expanded=true], details[open] > summary")));
}

function press() {
  pressed = [];
  avoided = "";
  for (const control of offers()) {
    if (leaves(control)) {
      if (MORE.test(labelOf(control)) && !inMenu(control)) avoided ||= labelOf(control);
    } else if (!within(control, isDisabled) && !idle.has(control) && pressed.length < 30) {
      pressed.push(control);
      // "Read more" opens once; pressed again, it would close.
      const opens = !MORE.test(labelOf(control)) && !/load/i.test(`${control.id} ${control.getAttribute("class")}`);
      if (opens || control.closest("[aria-expanded]")) idle.set(control, true);
      tried.add(control);
      if (control.isConnected) control.click();
    }
  }
  return pressed.length;
}

// The label of a control that follows a list, as one that loads more does. Unknown words may mean "Delete all".
function unpressed() {
  const kind = ({node}) => `${node.nodeName}.${node.classList[0] ?? ""}`, found = [];
  for (const [list, {rows}] of lists) {
    const like = rows.filter(row => kind(row) === kind(rows[rows.length >> 1]));
    const least = /^(DIV|P|SPAN)\.$/.test(kind(like[0])) ? 5 : 3;
    if (!list.isConnected || like.length < least || inMenu(list) || [...list.querySelectorAll("input, textarea")].some(takesText)) continue;
    const after = [];
    for (let node = like.at(-1).node, up = 0; node && up < 5 && after.length < 2; node = parentOf(node), up++)
      for (let next = node.nextElementSibling; next && after.length < 2; next = next.nextElementSibling)
        if (isShown(next) && (labelOf(next) || next.matches(CLICKABLE))) after.push(next);
    const near = after.filter((_, at) => after.slice(0, at + 1).every(each => labelOf(each).length < 100));
    found.push(...near.flatMap(each => elements(each)).filter(each => isShown(each) && isClickable(each)
      && !isField(each) && !within(each, isDisabled) && !inMenu(each) && !(each.href && leaves(each))
      && ![...tried].some(control => each.contains(control) || control.contains(each))));
  }
  const labels = [...new Set(found)].map(each => labelsOf(each)[0]).filter(Boolean);
  // One that each card has is the card's own.
  return labels.find(label => labels.indexOf(label) === labels.lastIndexOf(label)
    && (!COSTS.test(label) || /more|更多/i.test(label))) ?? "";
}

function scrollers() {
  const inner = [...lists.keys()].filter(list => list.isConnected && !inMenu(list)).map(scrollerOf);
  return [...new Set([...inner, document.scrollingElement])].filter(Boolean);
}

// Down a view at a time, for up to a second. Whether there is further to go.
async function scroll() {
  for (const until = performance.now() + 1000; performance.now() < until;) {
    const moved = scrollers().filter(scroller => {
      const [before, view] = [scroller.scrollTop, Math.min(scroller.clientHeight, innerHeight)];
      scroller.scrollTo({top: before + 0.85 * view, behavior: "instant"});
      return scroller.scrollTop > before;
    });
    if (!moved.length) return false;
    await frame().then(frame);
    noteRows();
    for (let waits = 0, late; (late = [...lists.keys()].filter(isLate)).length; noteRows()) {
      if (++waits > (late.some(recycles) ? 40 : 10)) late.forEach(list => lists.get(list).still = true);
      await pause(50);
    }
  }
  return true;
}

// Some pages load only as the end comes into view, so it has to leave the view first.
async function nudge() {
  const ends = scrollers().map(scroller => [scroller, scroller.scrollTop]);
  if (![...lists.keys()].some(recycles))
    for (const [scroller, top] of ends) scroller.scrollTo({top: top - innerHeight, behavior: "instant"});
  await frame().then(frame);
  for (const [scroller, top] of ends) scroller.scrollTo({top, behavior: "instant"});
  dispatchEvent(new Event("scroll"));
}

// `amount` grows with the content, and not with a clock or a label that says "Loading".
// `rows` never falls, or the rows that come next would not be seen as new.
function look() {
  if (!strayed) noteRows(pressed.length ? pressed : null);
  const shown = elements(document.body).filter(each => !each.childElementCount && each.checkVisibility());
  const texts = shown.map(each => tidy(each.textContent) || (each.nodeName === "IMG" ? "image" : ""));
  const content = texts.filter(text => !PLACEHOLDER.test(text) && !MORE.test(text));
  const lost = [...lists].filter(([list]) => recycles(list)).map(([, state]) => state.all.length);
  const busy = texts.some(text => PLACEHOLDER.test(text)) || !!document.querySelector("[aria-busy=true]")
    || pressed.some(control => control.isConnected && isShown(control) && within(control, isDisabled) && !MORE.test(labelOf(control)));
  const amount = content.join("").replace(/\d+/g, "0").length;
  const unsure = [...lists].some(([list, state]) => recycles(list) && !!state.unsure);
  return {amount, unsure, rows: lost.reduce((a, b) => a + b, discarded), busy, strayed, avoided};
}

// Whether a list has room for several views of rows that are not in the page.
function hasUnseenRows() {
  return elements().some(list => {
    if (list.childElementCount < 5 || list.childElementCount > 300) return false;
    const rows = childElements(list).filter(row => row.textContent.trim());
    if (rows.length < 5 || rows.some(row => row.nodeName !== rows[0].nodeName)) return false;
    const isPlaced = getComputedStyle(rows[0]).position === "absolute";
    if (!isPlaced && scrollerOf(list) === document.scrollingElement) return false;
    const boxes = rows.map(row => row.getBoundingClientRect()).filter(box => box.height);
    const [top, bottom] = [Math.min(...boxes.map(box => box.top)), Math.max(...boxes.map(box => box.bottom))];
    return boxes.length > 4 && !inMenu(list) && roomBelow(list, bottom) > Math.max(bottom - top, 1000);
  });
}
