import { keepDrawn, surface } from "./canvas.js";
import { onButtons, showTip } from "./dom.js";
import { clamp, exactSize, formatCount, formatSize } from "./format.js";
import { describeChunk } from "./heap.js";
import { HeapView } from "./heap_view.js";
import { heapAt } from "./trace.js";
import { addressImage, formatMoment, paintInUse, paintPeak, paintRegionLines } from "./trace_picture.js";
import { Viewport } from "./viewport.js";

/** Memory and addresses over time, above the heap of the moment that is picked. Events show from 1. */
export class TraceView {
  constructor(root, trace) {
    Object.assign(this, { root, trace });
    this.inUse = root.querySelector(".in-use");
    this.addresses = root.querySelector(".addresses");
    this.field = root.querySelector(".timeline input");
    this.heapView = new HeapView(root.querySelector(".heap"), {});
    const redraw = keepDrawn(this.inUse, () => this.draw());
    this.view = new Viewport(8, redraw);
    this.view.resize(trace.events);
    this.listen();
    this.pick(trace.peakEvent);
  }

  listen() {
    const { view, trace, field } = this;
    const pick = (position) => this.pick(position);
    const stride = (sign) => (event) => pick(this.event + sign * (event.shiftKey ? Math.ceil(view.span / 50) : 1));
    const keys = { ArrowLeft: stride(-1), ArrowRight: stride(1), Home: () => pick(0), End: () => pick(trace.events) };
    const hover = (position, { clientX, clientY }) => showTip(this.describe(this.eventAt(position)), clientX, clientY);
    view.attach(this.inUse, { hover, pick, keys });
    if (this.addresses) view.attach(this.addresses, { hover: (...where) => this.hoverChunk(...where), pick });
    field.onchange = () => pick(field.value ? field.valueAsNumber - 1 : this.event);
    onButtons(this.root.querySelector(".timeline"), { ...view.buttons, peak: () => pick(trace.peakEvent) });
  }

  eventAt(position) {
    return clamp(Math.floor(position), 0, this.trace.events - 1);
  }

  describe(event) {
    return [
      ["Event", formatCount(event + 1)],
      ["Time", formatMoment(this.trace, event)],
      ["In use", exactSize(this.trace.inUse[event])],
    ];
  }

  hoverChunk(position, { offsetY, clientX, clientY }) {
    const { trace } = this;
    const { start, end, place, size } = trace;
    const event = this.eventAt(position);
    const at = (1 - offsetY / this.addresses.clientHeight) * trace.extent;
    const i = place.findIndex((low, j) => low <= at && at < low + size[j] && start[j] <= event && event < end[j]);
    const freed = end[i] < trace.events ? `at event ${formatCount(end[i] + 1)}` : "not in this trace";
    const chunk = i < 0 ? [] : [...describeChunk(trace, i, true), ["Freed", freed]];
    showTip([...this.describe(event), ...chunk], clientX, clientY);
  }

  pick(position) {
    const { trace, view, root } = this;
    const event = this.eventAt(position);
    this.event = event;
    view.focus = event + 0.5;
    if (view.has(view.focus)) view.onChange();
    else view.centre(view.focus);
    this.field.value = event + 1;
    const facts = [
      `of ${formatCount(trace.events)}`,
      formatMoment(trace, event),
      `${formatSize(trace.inUse[event])} in use`,
    ];
    root.querySelector("output").textContent = facts.filter(Boolean).join(" · ");
    const when = event === trace.peakEvent ? "at the peak" : `after event ${formatCount(event + 1)}`;
    root.querySelector(".picture h2").textContent = `The recorded heap ${when}`;
    this.heapView.show(heapAt(trace, event));
  }

  draw() {
    const { trace, view } = this;
    const mark = (sheet, top, bottom) => {
      sheet.box("text", view.pixel(view.focus, sheet.width) - 0.5, top, 1, sheet.height - top - bottom);
      view.drawBrush(sheet);
    };
    const chart = surface(this.inUse);
    paintInUse(chart, trace, view);
    mark(chart, 22, 22);
    paintPeak(chart, trace, view);
    if (!this.addresses) return;
    const map = surface(this.addresses);
    const key = [view.low, view.high, this.addresses.width, map.ink.hole].join();
    if (key !== this.image?.key) this.image = { key, pixels: addressImage(map, trace, view) };
    map.pen.putImageData(this.image.pixels, 0, 0);
    paintRegionLines(map, trace);
    mark(map, 0, 0);
  }
}
