import { element, shareCell } from "./dom.js";
import { counted, formatAddress, formatCount, formatSize } from "./format.js";
import { lastAtMost, USED } from "./heap.js";

const LISTED = 100;

/** The ways to group a heap's chunks: each chunk's key, and each key's name. */
function groupings({ labels, size, address }) {
  const ways = {};
  for (const [kind, { names, codes }] of Object.entries(labels)) {
    ways[kind] = { keys: codes, name: (code) => names[code] || `(no ${kind} recorded)`, isNamed: true };
  }
  ways.size = { keys: size, name: (bytes) => `Chunks of ${formatSize(bytes)}` };
  const op = (i) => labels.op?.names[labels.op.codes[i]] ?? "";
  ways.chunk = { name: (i) => `${address ? formatAddress(address[i]) : `Chunk ${i + 1}`} ${op(i)}`.trim() };
  return ways;
}

/** The groups as columns, and each used chunk's group. */
function groupChunks(heap, { keys }) {
  const column = () => new Float64Array(heap.counts[USED]);
  const groups = { length: 0, key: column(), count: column(), bytes: column(), padding: column(), chunk: column() };
  groups.of = new Int32Array(heap.count).fill(-1);
  const known = new Map();
  for (let i = 0; i < heap.count; i++) {
    if (heap.state[i] !== USED) continue;
    let group = keys && known.get(keys[i]);
    if (group === undefined) {
      group = groups.length++;
      groups.key[group] = keys ? keys[i] : i;
      groups.chunk[group] = i;
      if (keys) known.set(keys[i], group);
    }
    groups.of[i] = group;
    groups.count[group]++;
    groups.bytes[group] += heap.size[i];
    groups.padding[group] += heap.padding ? heap.padding[i] : 0;
  }
  return groups;
}

/** The first few in order, without sorting the rest. */
function firstFew(items, compare) {
  let kept = [];
  let last;
  for (const item of items) {
    if (last !== undefined && compare(item, last) >= 0) continue;
    if (kept.push(item) < 4 * LISTED) continue;
    kept = kept.sort(compare).slice(0, LISTED);
    last = kept.at(-1);
  }
  return kept.sort(compare).slice(0, LISTED);
}

/** The table of what holds the memory. A search or a click lights up those chunks in the picture. */
export class Holders {
  constructor(root, onChoose) {
    Object.assign(this, { root, onChoose, sortKey: "bytes", sign: -1 });
    this.way = root.querySelector("select");
    this.search = root.querySelector("input");
    this.way.onchange = () => this.show(this.heap);
    this.search.oninput = () => {
      clearTimeout(this.pending);
      this.pending = setTimeout(() => this.filter(), 120);
    };
    for (const header of root.querySelectorAll("th")) {
      header.onclick = () => {
        const { key } = header.dataset;
        this.sign = key === this.sortKey ? -this.sign : key === "label" ? 1 : -1;
        this.sortKey = key;
        this.list();
      };
    }
  }

  show(heap) {
    const ways = groupings(heap);
    if (!this.way.length) this.way.append(...Object.keys(ways).map((name) => new Option(`By ${name}`, name)));
    Object.assign(this, { heap, grouping: ways[this.way.value] });
    this.groups = groupChunks(heap, this.grouping);
    this.filter();
  }

  name(group) {
    return this.grouping.name(this.groups.key[group]);
  }

  /** An address finds the holder of that byte; any other text is looked for in the names. */
  matcher(query) {
    const { heap, groups } = this;
    if (!heap.address || !/^0x[0-9a-f]+$/.test(query)) return (group) => this.name(group).toLowerCase().includes(query);
    const chunk = lastAtMost(heap.address, heap.count, BigInt(query));
    const into = heap.count ? BigInt(query) - heap.address[chunk] : -1;
    return (group) => group === groups.of[chunk] && into >= 0 && into < heap.size[chunk];
  }

  filter() {
    const { groups } = this;
    const query = this.search.value.trim().toLowerCase();
    const matches = query ? this.matcher(query) : () => true;
    const isFound = new Uint8Array(groups.length).map((_, group) => matches(group));
    this.found = [];
    for (let group = 0; group < groups.length; group++) if (isFound[group]) this.found.push(group);
    this.searched = query ? (i) => groups.of[i] >= 0 && isFound[groups.of[i]] : null;
    this.picked = -1;
    this.onChoose(this.searched);
    this.list();
  }

  list() {
    const { groups, found, sortKey, sign, root } = this;
    const values = groups[sortKey === "label" ? "key" : sortKey];
    const byName = (a, b) => (this.name(a) < this.name(b) ? -1 : 1);
    const compare = sortKey === "label" && this.grouping.isNamed ? byName : (a, b) => values[a] - values[b];
    const shown = firstFew(found, (a, b) => sign * compare(a, b));
    const most = Math.max(...shown.map((group) => groups.bytes[group]));
    root.querySelector("tbody").replaceChildren(...shown.map((group) => this.row(group, most)));
    for (const header of root.querySelectorAll("th")) {
      header.ariaSort = header.dataset.key !== sortKey ? null : sign > 0 ? "ascending" : "descending";
    }
    const bytes = found.reduce((sum, group) => sum + groups.bytes[group], 0);
    const rest = found.length > shown.length ? `; the first ${shown.length} are listed` : "";
    root.querySelector(".found").textContent = found.length
      ? `${counted(found.length, "holder")} with ${formatSize(bytes)}${rest}. Click one to see it in the heap.`
      : "No holders found.";
  }

  row(group, most) {
    const { count, bytes, padding, chunk, of } = this.groups;
    const button = element("button", "", this.name(group));
    button.ariaPressed = group === this.picked;
    const row = element(
      "tr",
      "",
      element("td", "", button),
      element("td", "number", formatCount(count[group])),
      element("td", "number", this.heap.padding ? formatSize(padding[group]) : "unknown"),
      shareCell(formatSize(bytes[group]), bytes[group] / most),
    );
    row.onclick = () => {
      this.picked = group === this.picked ? -1 : group;
      for (const each of this.root.querySelectorAll("td button"))
        each.ariaPressed = each === button && this.picked >= 0;
      if (this.picked < 0) this.onChoose(this.searched, -1);
      else this.onChoose((i) => of[i] === group, count[group] === 1 ? chunk[group] : -1);
    };
    return row;
  }
}
