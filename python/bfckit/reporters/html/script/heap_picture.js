import { clamp, formatAddress, formatSize } from "./format.js";
import { HOLE, USED } from "./heap.js";

const TOP = 24;
const REQUEST_ROOM = 46;

/**
 * Paints a span of a heap. Each column of pixels is split among the kinds of bytes in it, so
 * the areas stay true however many chunks share a pixel, and the cost does not grow with them.
 */
export function paintSpan({ box, width }, heap, low, high, top, height, chosen) {
  if (!heap.count) return;
  const columns = Math.round(width * devicePixelRatio);
  const [step, thickness] = [(high - low) / columns, width / columns];
  const { used, padding, unknown } = heap.layers;
  const layers = [chosen ?? used, used, padding, unknown];
  let before = layers.map((layer) => heap.bytesBefore(layer, low));
  box("hole", 0, top, clamp((heap.bytes - low) / (high - low), 0, 1) * width, height);
  for (let column = 0; column < columns; column++) {
    const after = layers.map((layer) => heap.bytesBefore(layer, low + (column + 1) * step));
    const [lit, all, padded, unseen] = after.map((bytes, i) => ((bytes - before[i]) / step) * height);
    const [x, floor] = [column * thickness, top + height];
    before = after;
    // Where two chunks merely meet, a blend makes a clean edge.
    if (!chosen && heap.chunkAt(low + (column + 1) * step) - heap.chunkAt(low + column * step) < 2) {
      for (const [kind, share] of Object.entries({
        unknown: 0.55 * unseen,
        padding: padded && padded + all,
        used: all,
      })) {
        if (share) box(kind, x, top, thickness, height, Math.min(1, share / height));
      }
      continue;
    }
    // A chosen chunk shows however small it is.
    const shown = chosen && lit > 0 ? Math.max(lit, height / 6) : lit;
    if (unseen) box("unknown", x, top, thickness, unseen, 0.55);
    if (all > lit) box("used", x, floor - all, thickness, all, 0.28);
    if (padded) box("padding", x, floor - all - padded, thickness, padded, chosen ? 0.4 : 1);
    if (shown) box("used", x, floor - shown, thickness, shown);
  }
}

export function paintHeap(sheet, { heap, view, request, chosen, cursor }) {
  const bottom = sheet.height - (request ? REQUEST_ROOM : 2);
  const x = (position) => clamp(view.pixel(position, sheet.width), -4, sheet.width + 4);
  paintSpan(sheet, heap, view.low, view.high, TOP, bottom - TOP, chosen);
  paintChunks(sheet, heap, view, x, bottom, chosen);
  paintRegions(sheet, heap, x, bottom);
  if (request) paintRequest(sheet, heap, view, x, bottom, request);
  if (cursor >= 0) {
    const [left, right] = [x(heap.offset[cursor]), x(heap.offset[cursor + 1])];
    sheet.pen.strokeStyle = sheet.ink.text;
    sheet.pen.lineWidth = 2;
    sheet.pen.strokeRect(left, TOP, Math.max(1, right - left), bottom - TOP);
  }
  view.drawBrush(sheet);
}

/** Edges and names, for the chunks that are wide enough. */
function paintChunks({ box, write, pen, width }, heap, view, x, bottom, chosen) {
  for (let pixel = 0; pixel < Math.min(width, x(heap.bytes));) {
    const i = heap.chunkAt(view.low + (pixel / width) * view.span);
    const [left, right] = [Math.max(0, x(heap.offset[i])), x(heap.offset[i + 1])];
    pixel = Math.max(pixel + 2, right + 1);
    if (right - left < 4) continue;
    for (const edge of [left, right]) if (edge > 0) box("card", Math.round(edge), TOP, 1, bottom - TOP, 0.75);
    const isUsed = heap.state[i] === USED;
    const end = Math.min(width, isUsed ? x(heap.offset[i + 1] - (heap.padding?.[i] ?? 0)) : right);
    const op = heap.labels.op?.names[heap.labels.op.codes[i]];
    const name = isUsed ? op?.slice(-80) : heap.state[i] === HOLE && "hole";
    const fits = (text) => text && pen.measureText(text).width < end - left - 8;
    const lines = end - left > 40 ? [formatSize(heap.size[i]), name].filter(fits) : [];
    const isLit = isUsed && (!chosen || chosen.totals[i + 1] > chosen.totals[i]);
    for (const [row, text] of lines.entries()) {
      write(
        isLit ? "card" : "faint",
        text,
        (left + end) / 2,
        (TOP + bottom) / 2 + 16 * row - 8 * (lines.length - 1),
        0.5,
      );
    }
  }
}

function paintRegions({ box, write, pen, width }, heap, x, bottom) {
  let last = -9;
  for (const { address, start, end } of heap.regions) {
    const [left, right] = [Math.max(0, x(start)), Math.min(width, x(end))];
    if (right <= left || left - last < 3) continue;
    last = left;
    if (left > 0) box("card", left - 1.5, TOP, 3, bottom - TOP);
    box("faint", left + (left > 0 ? 1.5 : 0), TOP - 5, Math.max(1, right - left - 3), 2);
    const size = formatSize(end - start);
    const names = [`${heap.isPartial ? "Range" : "Region"} of ${size} at ${formatAddress(address)}`, size];
    const name = names.find((text) => pen.measureText(text).width < right - left - 6);
    if (name) write("faint", name, left + (left > 0 ? 2 : 0), 8);
  }
}

/** The request lies under the largest hole at the same scale, overhanging it by what was missing. */
function paintRequest({ box, write, pen, ink, width }, heap, view, x, bottom, request) {
  const hole = heap.largestHole;
  const [holeStart, holeEnd] = hole < 0 ? [0, 0] : [heap.offset[hole], heap.offset[hole + 1]];
  const start = Math.max(0, Math.min(holeStart, view.total - request));
  if (start + request < view.low || start > view.high) return;
  const [left, top] = [x(start), bottom + 9];
  const length = Math.max(2, x(start + request) - left);
  if (hole >= 0) box("text", x(holeStart), bottom + 2, Math.max(2, x(holeEnd) - x(holeStart)), 3);
  pen.save();
  pen.strokeStyle = ink.bad;
  pen.beginPath();
  pen.rect(left + 0.5, top + 0.5, length - 1, 15);
  pen.stroke();
  pen.clip();
  pen.beginPath();
  for (let stripe = left - 16; stripe < left + length; stripe += 7) {
    pen.moveTo(stripe, top + 16);
    pen.lineTo(stripe + 16, top);
  }
  pen.lineWidth = 1.5;
  pen.stroke();
  pen.restore();
  const beside = hole < 0 ? "" : `; the largest hole is ${formatSize(heap.size[hole])}`;
  const note = request > view.total ? ", more than the whole pool" : beside;
  write(
    "bad",
    `The failed request is ${formatSize(request)}${width > 420 ? note : ""}`,
    left + length / 2,
    top + 28,
    0.5,
  );
}
