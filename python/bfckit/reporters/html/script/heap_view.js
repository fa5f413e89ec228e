import { showBins } from "./bins.js";
import { keepDrawn, surface } from "./canvas.js";
import { element, onButtons, showTip } from "./dom.js";
import { clamp, counted, formatAddress, formatSize } from "./format.js";
import { HOLE, UNKNOWN, USED } from "./heap.js";
import { paintHeap, paintSpan } from "./heap_picture.js";
import { Holders } from "./holders.js";
import { Viewport } from "./viewport.js";

const LISTED_REGIONS = 64;

/** A heap's picture, and the legend, regions, holders and bins that go with it. */
export class HeapView {
  constructor(root, { request, scale }) {
    Object.assign(this, { root, request, scale });
    this.canvas = root.querySelector(".chunks");
    this.overview = root.querySelector(".overview");
    this.regionList = root.querySelector(".regions");
    this.regionList.ontoggle = this.redraw = keepDrawn(this.canvas, () => this.draw());
    this.view = new Viewport(256, this.redraw);
    this.holders = new Holders(root.querySelector(".holders"), (...choice) => this.choose(...choice));
    this.listen();
  }

  listen() {
    const { view, canvas, overview } = this;
    const hover = (position, event) => {
      if (position > this.heap.bytes || !this.heap.count) return;
      this.point(this.heap.chunkAt(position));
      showTip(this.heap.describe(this.cursor), event.clientX, event.clientY);
    };
    const stride = (sign) => (event) => {
      const near = this.cursor < 0 ? this.heap.chunkAt(view.low) : this.cursor + sign;
      const far = this.heap.chunkAt((view.focus ?? view.low) + (sign * view.span) / 10);
      this.visit(event.shiftKey && far !== this.cursor ? far : near);
    };
    const zoomToCursor = () => this.cursor >= 0 && this.zoomTo(this.cursor);
    const keys = { ArrowLeft: stride(-1), ArrowRight: stride(1), Enter: zoomToCursor };
    Object.assign(keys, { Home: () => this.visit(0), End: () => this.visit(this.heap.count - 1) });
    view.attach(canvas, { hover, pick: hover, keys });
    canvas.ondblclick = zoomToCursor;
    overview.onpointerdown = overview.onpointermove = (event) => {
      if (event.buttons) view.centre((event.offsetX / overview.clientWidth) * view.total);
    };
    const hole = () => this.zoomTo(this.heap.largestHole, this.request);
    onButtons(this.root, { ...view.buttons, hole });
  }

  show(heap) {
    Object.assign(this, { heap, cursor: -1, chosen: null });
    this.view.resize(this.scale || heap.bytes || 1);
    this.root.querySelector("[data-do=hole]").hidden = heap.largestHole < 0;
    this.showLegend();
    this.listRegions();
    // The picture comes first, since a million holders take a while to group.
    clearTimeout(this.pending);
    this.pending = setTimeout(() => {
      this.holders.show(heap);
      showBins(this.root.querySelector(".bins tbody"), heap, this.request);
    }, 40);
  }

  point(chunk) {
    this.cursor = chunk;
    this.view.focus = this.heap.offset[chunk] + this.heap.size[chunk] / 2;
    this.redraw();
  }

  /** Moves to a chunk without the mouse. */
  visit(chunk) {
    const { heap, view, canvas } = this;
    if (!heap.count) return;
    this.point(clamp(chunk, 0, heap.count - 1));
    if (!view.has(view.focus)) view.centre(view.focus);
    const { left, bottom, width } = canvas.getBoundingClientRect();
    showTip(heap.describe(this.cursor), left + view.pixel(view.focus, width), bottom);
  }

  zoomTo(chunk, atLeast) {
    const size = Math.max(this.heap.size[chunk], atLeast ?? 0);
    this.point(chunk);
    this.view.show(this.heap.offset[chunk] - size / 2, this.heap.offset[chunk] + 1.5 * size);
  }

  /** Lights up some chunks, or all if `includes` is null, and zooms if that is one chunk. */
  choose(includes, only) {
    this.chosen = includes && this.heap.layer(includes);
    if (only >= 0) this.zoomTo(only);
    else if (only < 0) this.view.buttons.all();
    if (only !== undefined) this.canvas.scrollIntoView({ block: "nearest" });
    this.redraw();
  }

  showLegend() {
    const { layers, counts, count, bytes, padding, isPartial } = this.heap;
    const [used, padded, unknown] = Object.values(layers).map(({ totals }) => totals[count]);
    const entry = (kind, name, size, rest = "") =>
      element("span", "", element("i", kind), ` ${name} `, element("strong", "", formatSize(size)), rest);
    const entries = [
      entry(
        "used",
        isPartial ? "Known to be in use" : "In use",
        used + padded,
        ` in ${counted(counts[USED], "chunk")}`,
      ),
      padding && entry("padding", "of which padding", padded),
      !isPartial && entry("hole", "Free", bytes - used - padded, ` in ${counted(counts[HOLE], "hole")}`),
      counts[UNKNOWN] && entry("unknown", "Not recorded", unknown),
    ];
    this.root.querySelector(".legend").replaceChildren(...entries.filter(Boolean));
  }

  listRegions() {
    const { regions, isPartial } = this.heap;
    const rows = regions.slice(0, LISTED_REGIONS).map(({ address, start, end }) => {
      const size = element("span", "number", formatSize(end - start));
      const row = element("button", "", formatAddress(address), element("canvas"), size);
      row.onclick = () => this.view.show(start, end);
      return row;
    });
    const some = regions.length > rows.length ? `The first ${rows.length} of ` : "";
    this.regionList.hidden = regions.length < 2;
    this.regionList.firstChild.textContent = `${some}${counted(regions.length, isPartial ? "range" : "region")}, each at its own scale`;
    this.regionList.lastChild.replaceChildren(...rows);
  }

  draw() {
    const { heap, view, chosen } = this;
    if (!heap) return;
    paintHeap(surface(this.canvas), this);
    const strip = surface(this.overview);
    const isWhole = view.span >= view.total;
    this.overview.style.visibility = isWhole ? "hidden" : "";
    if (!isWhole) {
      paintSpan(strip, heap, 0, view.total, 3, strip.height - 6, chosen);
      const [left, length] = [view.low, view.span].map((bytes) => (bytes / view.total) * strip.width);
      strip.pen.strokeStyle = strip.ink.text;
      strip.pen.lineWidth = 2;
      strip.pen.strokeRect(left, 1, length, strip.height - 2);
    }
    for (const [number, canvas] of this.regionList.querySelectorAll("[open] canvas").entries()) {
      const { start, end } = heap.regions[number];
      paintSpan(surface(canvas), heap, start, end, 0, canvas.clientHeight, chosen);
    }
    const shown = isWhole ? `all ${formatSize(heap.bytes)}` : `${formatSize(view.span)} of ${formatSize(heap.bytes)}`;
    this.root.querySelector(".range").textContent = `Showing ${shown}`;
  }
}
