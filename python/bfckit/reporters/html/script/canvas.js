import { clamp } from "./format.js";

const INKS = "card line text faint used brief long padding hole unknown bad".split(" ");

/** A cleared canvas at the screen's resolution, in CSS pixels, with the theme's colours. */
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  pen.font = `12px ${style.fontFamily}`;
  pen.textBaseline = "middle";
  const ink = Object.fromEntries(INKS.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
  const box = (name, x, y, boxWidth, boxHeight, alpha = 1) => {
    pen.fillStyle = ink[name];
    pen.globalAlpha = alpha;
    pen.fillRect(x, y, boxWidth, boxHeight);
    pen.globalAlpha = 1;
  };
  /** `side` is the share of the text that lies left of `x`. The text stays on the canvas. */
  const write = (name, text, x, y, side = 0, hasBacking = false) => {
    const length = pen.measureText(text).width;
    const left = clamp(x - side * length, 0, width - length);
    if (hasBacking) box("card", left - 3, y - 8, length + 6, 16, 0.88);
    pen.fillStyle = ink[name];
    pen.fillText(text, left, y);
  };
  return { pen, ink, width, height, box, write };
}

/** Draws now and whenever the size or the theme changes. Returns a way to ask for one more frame. */
export function keepDrawn(canvas, draw) {
  let frame = 0;
  const redraw = () => {
    if (frame) return;
    frame = requestAnimationFrame(() => {
      frame = 0;
      if (canvas.clientWidth) draw();
    });
  };
  new ResizeObserver(redraw).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  return redraw;
}

/** Round values in a span, about `count` of them: powers of two apart for bytes, else 1, 2 or 5 of ten. */
export function ticks(low, high, count, areBytes) {
  const rough = Math.max(1, (high - low) / Math.max(1, count));
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = areBytes ? 2 ** Math.ceil(Math.log2(rough)) : decade * [1, 2, 5, 10].find((n) => n * decade >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}
