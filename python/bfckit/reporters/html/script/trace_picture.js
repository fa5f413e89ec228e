import { ticks } from "./canvas.js";
import { clamp, formatAddress, formatCount, formatSize, roundSize } from "./format.js";

const HEADROOM = 22;
const AXIS_ROOM = 22;

export function formatMoment({ microseconds }, event) {
  return microseconds ? `${(microseconds[event] / 1e6).toFixed(3)} s` : "";
}

/** Each column of pixels shows the least and the most of all its events, so no spike is lost. */
export function paintInUse(sheet, trace, view) {
  const { box, write, width, height } = sheet;
  const { inUse, limit, peakEvent, failureEvent } = trace;
  const peak = inUse[peakEvent];
  const showsLimit = limit && limit < 2 * peak;
  const top = Math.max(1, peak, showsLimit ? limit : 0);
  const floor = height - AXIS_ROOM;
  const y = (bytes) => floor - (bytes / top) * (floor - HEADROOM);
  const levels = ticks(0, top, 5, true);
  for (const level of levels) box("line", 0, Math.round(y(level)), width, 1);

  const columns = Math.round(width * devicePixelRatio);
  const thickness = width / columns;
  for (let column = 0; column < columns; column++) {
    const [from, to] = [column, column + 1].map((edge) => view.low + (edge / columns) * view.span);
    let [least, most] = [Infinity, 0];
    for (let event = Math.floor(from); event < Math.min(to, trace.events); event++) {
      least = Math.min(least, inUse[event]);
      most = Math.max(most, inUse[event]);
    }
    box("used", column * thickness, y(most), thickness, floor - y(most), 0.22);
    box("used", column * thickness, y(most) - 0.75, thickness, y(least) - y(most) + 1.5);
  }

  for (const level of levels.slice(1)) write("faint", roundSize(level), 3, y(level) + 9, 0, true);
  for (const event of ticks(view.low + 1, view.high, width / 150)) {
    const x = view.pixel(event - 0.5, width);
    box("faint", x, floor, 1, 4);
    write(
      "faint",
      [formatCount(event), formatMoment(trace, event - 1)].filter(Boolean).join(" · "),
      x,
      floor + 14,
      0.5,
    );
  }
  if (showsLimit) {
    for (let x = 0; x < width; x += 9) box("bad", x, y(limit), 5, 1.5);
    const awayFromPeak = view.pixel(peakEvent, width) > width / 2 ? 0.25 : 0.75;
    write("bad", `Limit ${formatSize(limit)}`, awayFromPeak * width, y(limit) - 10, 0.5, true);
  }
  if (failureEvent !== null && view.has(failureEvent + 0.5)) {
    const x = view.pixel(failureEvent + 0.5, width);
    box("bad", x - 0.75, HEADROOM, 1.5, floor - HEADROOM);
    const side = x > width / 2 ? 1 : 0;
    write("bad", "The replay fails here", x + 7 - 14 * side, floor - 12, side, true);
  }
}

export function paintPeak({ pen, ink, write, width, height }, { inUse, limit, peakEvent }, view) {
  if (!view.has(peakEvent + 0.5)) return;
  const peak = inUse[peakEvent];
  const share = limit > peak && limit < 2 * peak ? peak / limit : 1;
  const x = view.pixel(peakEvent + 0.5, width);
  const y = height - AXIS_ROOM - share * (height - AXIS_ROOM - HEADROOM);
  pen.fillStyle = ink.text;
  pen.beginPath();
  pen.arc(x, y, 4, 0, 2 * Math.PI);
  pen.fill();
  write("text", `Peak ${formatSize(peak)}`, x, y - 14, 0.5, true);
}

/**
 * Adds up how much of each pixel the chunks cover, and how long they live. A rectangle is four
 * corners in a table of differences, so a million of them cost no more for being large.
 */
function coverage(trace, view, columns, rows) {
  const stride = columns + 2;
  const cells = new Float64Array(2 * stride * (rows + 2));
  const spot = (cell, amount, tone) => {
    cells[2 * cell] += amount;
    cells[2 * cell + 1] += amount * tone;
  };
  const corner = (x, y, sign, tone) => {
    const [right, down, cell] = [x - (x | 0), y - (y | 0), (y | 0) * stride + (x | 0)];
    spot(cell, sign * (1 - right) * (1 - down), tone);
    spot(cell + 1, sign * right * (1 - down), tone);
    spot(cell + stride, sign * (1 - right) * down, tone);
    spot(cell + stride + 1, sign * right * down, tone);
  };
  const { start, end, place, size, count, extent } = trace;
  const { low, high, span } = view;
  const longest = Math.log(trace.events + 1);
  for (let i = 0; i < count; i++) {
    if (end[i] <= low || start[i] >= high || end[i] <= start[i]) continue;
    const left = Math.max(0, (start[i] - low) / span) * columns;
    const right = Math.min(1, (end[i] - low) / span) * columns;
    const top = Math.max(0, 1 - (place[i] + size[i]) / extent) * rows;
    const bottom = (1 - place[i] / extent) * rows;
    // Neighbours that are tall enough are parted by a line.
    const seam = bottom - top > 3 ? 0.6 : 0;
    const tone = Math.log(end[i] - start[i]) / longest;
    corner(left, top + seam, 1, tone);
    corner(right, top + seam, -1, tone);
    corner(left, bottom, -1, tone);
    corner(right, bottom, 1, tone);
  }
  for (let i = 2; i < cells.length; i++) cells[i] += cells[i - 2];
  for (let i = 2 * stride; i < cells.length; i++) cells[i] += cells[i - 2 * stride];
  return cells;
}

export function addressImage({ pen, ink }, trace, view) {
  const { width: columns, height: rows } = pen.canvas;
  const cells = coverage(trace, view, columns, rows);
  const channels = (colour) => [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  const [brief, long, hole] = [ink.brief, ink.long, ink.hole].map(channels);
  const image = new ImageData(columns, rows);
  for (let pixel = 0; pixel < columns * rows; pixel++) {
    const cell = 2 * (pixel + 2 * Math.floor(pixel / columns));
    const cover = cells[cell] > 1e-6 ? Math.min(1, cells[cell]) ** 0.7 : 0;
    const tone = cover && clamp(cells[cell + 1] / cells[cell], 0, 1);
    for (let c = 0; c < 3; c++) {
      image.data[4 * pixel + c] = hole[c] + cover * (brief[c] + tone * (long[c] - brief[c]) - hole[c]);
    }
    image.data[4 * pixel + 3] = 255;
  }
  return image;
}

export function paintRegionLines({ box, write, width, height }, { regions, extent }) {
  const y = (place) => (1 - place / extent) * height;
  for (const [number, { place, address }] of regions.entries()) {
    if (number) box("card", 0, y(place) - 1, width, 2);
    const room = y(place) - y(regions[number + 1]?.place ?? extent);
    if (room > 22) write("faint", formatAddress(address), 6, y(place) - 11, 0, true);
  }
}
