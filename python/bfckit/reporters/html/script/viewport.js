import { hideTip } from "./dom.js";
import { clamp } from "./format.js";

const DRAG_PIXELS = 5;

/** The part of an axis that is in view, and the mouse, touch and keys that move it. */
export class Viewport {
  constructor(narrowest, onChange) {
    Object.assign(this, { narrowest, onChange, total: 0, low: 0, high: 0, brush: null });
    this.buttons = { in: () => this.zoom(0.5), out: () => this.zoom(2), all: () => this.show(0, this.total) };
  }

  get span() {
    return this.high - this.low;
  }

  /** A view of everything stays one; a closer view stays where it is. */
  resize(total) {
    const wasWhole = this.span >= this.total;
    this.total = total;
    this.show(this.low, wasWhole ? total : this.high);
  }

  show(low, high) {
    // Far along a huge axis, doubles are too coarse for the narrowest view.
    const span = Math.min(Math.max(high - low, this.narrowest, high * 2 ** -44), this.total);
    this.low = clamp((low + high - span) / 2, 0, this.total - span);
    this.high = this.low + span;
    this.onChange();
  }

  has(position) {
    return this.low <= position && position <= this.high;
  }

  centre(position) {
    this.show(position - this.span / 2, position + this.span / 2);
  }

  zoom(factor, about = this.has(this.focus) ? this.focus : this.low + this.span / 2) {
    if (factor < 1 && this.span <= this.narrowest) return;
    this.show(about - (about - this.low) * factor, about + (this.high - about) * factor);
  }

  pixel(position, width) {
    return ((position - this.low) / this.span) * width;
  }

  drawBrush({ box, width, height }) {
    if (!this.brush) return;
    const [from, to] = this.brush.map((position) => this.pixel(position, width));
    box("text", from, 0, to - from, height, 0.18);
  }

  attach(canvas, { hover, pick, keys = {} }) {
    const at = (event) => this.low + clamp(event.offsetX / canvas.clientWidth, 0, 1) * this.span;
    let press = null;
    const release = () => {
      press = this.brush = null;
      this.onChange();
    };
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      press = { x: event.offsetX, position: at(event) };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!press) return hover(at(event), event);
      if (!this.brush && Math.abs(event.offsetX - press.x) < DRAG_PIXELS) return;
      hideTip();
      this.brush = [press.position, at(event)].sort((a, b) => a - b);
      this.onChange();
    };
    canvas.onpointerup = (event) => {
      if (this.brush) this.show(...this.brush);
      else if (press) pick(at(event), event);
      release();
    };
    canvas.onpointercancel = release;
    canvas.onpointerleave = (event) => event.pointerType === "touch" || hideTip();
    canvas.onblur = hideTip;
    canvas.onwheel = (event) => {
      // A plain turn of the wheel scrolls the page. A pinch on a touchpad comes with Ctrl.
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(clamp(event.deltaY, -50, 50) / 100), at(event));
      else if (Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
      else this.centre(this.low + this.span * (0.5 + event.deltaX / canvas.clientWidth));
      event.preventDefault();
    };
    const { in: closer, out, all } = this.buttons;
    const actions = { "+": closer, "=": closer, "-": out, 0: all, Escape: hideTip, ...keys };
    canvas.onkeydown = (event) => {
      if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      actions[event.key](event);
    };
  }
}
