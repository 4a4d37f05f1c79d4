// Remembers the rows of lists, since a long list keeps only those near the view in the page.
const lists = new Map();
let discarded = 0; // rows that were counted as new and then let go
const PLACEHOLDER = /^(loading|please wait|(正在)?(加载|載入|加載)中?)( \w+)?\W*$/i;
const LONGEST_ROW = 20000;

function keyOf(row, text) {
  const marks = ["data-id", "data-key", "data-index", "aria-rowindex"].map(name => row.getAttribute(name));
  return [text, (row.closest("a") ?? row.querySelector("a"))?.href, ...marks].join("\n");
}

// In the order that they are seen in, which a pool of reused rows does not have in the page.
function rowsIn(list) {
  const rows = [];
  for (const node of childElements(list)) {
    const text = tidy(textOf(node)) || node.querySelector("img")?.src, box = node.getBoundingClientRect();
    if (text?.length > LONGEST_ROW) return [];
    if (text && box.height && box.top + scrollY > -9000 + list.getBoundingClientRect().top
        && !PLACEHOLDER.test(text) && !MORE.test(text))
      rows.push({node, key: keyOf(node, text), top: box.top});
  }
  const placed = rows.length && getComputedStyle(rows[0].node).position === "absolute";
  return placed ? rows.sort((a, b) => a.top - b.top) : rows;
}

// Where `rows` stand among those known, and whether that is a guess. Rows may be alike, so it goes by
// their places in a list that has room for all, by their nodes in one that keeps them, and else by their order.
function placeAmong({all, at, rows: before}, rows) {
  const known = new Map(all.map(row => [row.key, []])), votes = new Map();
  all.forEach((row, index) => known.get(row.key).push(index));
  const keys = new Map(before.map(row => [row.node, row.key]));
  const reuses = rows.some(row => (keys.get(row.node) ?? row.key) !== row.key);
  for (const [index, row] of rows.entries())
    for (const like of known.get(row.key) ?? []) {
      const vote = votes.get(like - index) ?? {start: like - index, keys: 0, nodes: 0, tops: 0};
      votes.set(vote.start, vote);
      vote.keys++;
      vote.nodes += !reuses && all[like].node === row.node;
      vote.tops += rows[0].top !== before[0].top && Math.abs(all[like].top - row.top) < 2;
    }
  const likely = [...votes.values()].map(vote => {
    const shared = Math.min(all.length, vote.start + rows.length) - Math.max(vote.start, 0);
    return {...vote, tops: vote.tops === shared ? shared : 0, fit: vote.keys - 2 * (shared - vote.keys), whole: vote.keys === shared};
  }).filter(vote => vote.tops || vote.nodes || (vote.fit > 1 && (vote.start >= at || vote.keys === rows.length)))
    .sort((a, b) => b.tops - a.tops || b.nodes - a.nodes || (b.start >= at) - (a.start >= at) || b.fit - a.fit);
  const [best, next] = likely;
  return [best?.start, best?.start !== at && next?.whole && next.start > best.start && !best.tops && !best.nodes];
}

// `press` stands for the latest press, which can turn a list to its next page only once.
function noteList(list, press) {
  const rows = rowsIn(list), state = lists.get(list) ?? {rows: [], all: [], at: 0}, before = state.rows;
  if (!rows.length || (!lists.has(list) && rows.length < 3)) return;
  const sameNodes = rows.length === before.length && rows.every((row, at) => row.node === before[at].node);
  const changed = rows.filter((row, at) => row.key !== before[at]?.key).length;
  if (sameNodes && !changed) return;
  const scroller = scrollerOf(list), above = scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top;
  for (const row of rows) row.top += scroller.scrollTop - above;
  let [start, unsure] = placeAmong(state, rows);
  state.unsure ||= unsure;
  // Rows whose text changes where they stand are the same rows, such as those with a counter.
  // Unless most change upon a press, in a list that had been still: that is its next page.
  const turns = press && press !== state.turnedBy && !state.ticks && changed > Math.max(2, rows.length / 2);
  if (start === undefined && sameNodes && !turns) {
    start = state.at;
    state.ticks ||= !press;
    // It goes on changing by itself, so what was taken for its pages were a clock's ticks.
    if (state.turnedBy && ++state.unasked > 1) {
      discarded += state.all.length;
      Object.assign(state, {all: [], at: start = 0, ticks: true, turnedBy: null});
    }
  } else if (start === undefined) {
    start = state.all.length;
    if (press) Object.assign(state, {turnedBy: press, unasked: 0});
  }
  for (const [at, row] of rows.entries()) {
    const known = state.all[start + at];
    row.copy = known?.key === row.key ? known.copy : copy(row.node);
  }
  const isLast = start === state.at && start + before.length >= state.all.length;
  state.at = Math.max(start, 0);
  state.all = [...state.all.slice(0, state.at), ...rows, ...isLast ? [] : state.all.slice(Math.max(start + rows.length, 0))];
  lists.set(list, Object.assign(state, {rows}));
}

function noteRows(press = null) {
  for (const list of elements()) {
    const kinds = childElements(list).slice(0, 12).map(child => child.nodeName);
    const repeats = kinds.some((kind, at) => kind === kinds[at + 1] && kind === kinds[at + 2]);
    if (lists.has(list) || (repeats && !list.matches("head, select, svg *, pre, code, p, tr"))) noteList(list, press);
  }
}

const recycles = list => lists.has(list) && lists.get(list).all.length - lists.get(list).rows.length > 1;
const keptRows = list => recycles(list) ? lists.get(list).all.map(row => row.copy.cloneNode(true)) : null;

// How far below its last row a list has room for rows that are not there.
function roomBelow(list, last) {
  const parent = parentOf(list);
  const holders = [list, ...(parent?.children.length <= 2 && parent !== document.body ? [parent] : [])];
  const ends = holders.map(each => each.getBoundingClientRect().top - each.scrollTop + each.scrollHeight);
  return Math.max(...ends) - last;
}

function scrollerOf(element) {
  const scrolls = each => each.scrollHeight > each.clientHeight + 20 && each.clientHeight > 50
    && each !== document.documentElement && /auto|scroll/.test(getComputedStyle(each).overflowY);
  return within(element, scrolls) ?? document.scrollingElement;
}

// A list with empty room in view, whose script has yet to catch up with the scrolling.
function isLate(list) {
  if (!list.isConnected || lists.get(list).still) return false;
  const last = lists.get(list).rows.at(-1).node.getBoundingClientRect().bottom;
  const scroller = scrollerOf(list);
  const edge = scroller === document.scrollingElement ? innerHeight : scroller.getBoundingClientRect().bottom;
  return last < edge - 50 && roomBelow(list, last) > edge - last;
}
