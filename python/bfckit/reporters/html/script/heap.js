import { readLabels, readNumbers, readRegions } from "./columns.js";
import { exactSize, formatAddress } from "./format.js";

export const HOLE = 0;
export const USED = 1;
export const UNKNOWN = 2;

/** The last of the ascending values that is no more than `value`, or else the first. */
export function lastAtMost(values, count, value) {
  let [low, high] = [0, count - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (values[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

function runningTotal(count, amountOf) {
  const totals = new Float64Array(count + 1);
  for (let i = 0; i < count; i++) totals[i + 1] = totals[i] + amountOf(i);
  return totals;
}

/** The tooltip's rows for chunk `i` of a heap or a trace. */
export function describeChunk({ address, size, padding, labels }, i, isUsed) {
  const label = (kind) => labels[kind]?.names[labels[kind].codes[i]] ?? "";
  return [
    ["Address", address && formatAddress(address[i])],
    ["Size", exactSize(size[i])],
    ["Requested", isUsed && padding && exactSize(size[i] - padding[i])],
    ["Padding", isUsed && padding?.[i] && exactSize(padding[i])],
    ["Op", label("op")],
    ["Tensor", label("type") + label("shape")],
  ];
}

/** Chunks on one axis, with the regions end to end. `offset[i]` is where chunk `i` starts on it. */
export class Heap {
  constructor(columns) {
    Object.assign(this, columns);
    const { count, size, state, padding } = this;
    this.offset = runningTotal(count, (i) => size[i]);
    this.bytes = this.offset[count];
    this.layers = {
      used: this.layer((i) => state[i] === USED),
      padding: { isTail: true, totals: runningTotal(count, (i) => (padding ? padding[i] : 0)) },
      unknown: this.layer((i) => state[i] === UNKNOWN),
    };
    this.largestHole = -1;
    this.counts = [0, 0, 0];
    for (let i = 0; i < count; i++) {
      this.counts[state[i]]++;
      if (state[i] === HOLE && (this.largestHole < 0 || size[i] > size[this.largestHole])) this.largestHole = i;
    }
    for (const [number, region] of this.regions.entries()) {
      region.start = this.offset[region.first];
      region.end = this.offset[this.regions[number + 1]?.first ?? count];
    }
  }

  /** The requested bytes of some chunks, added up so that any span costs one search. */
  layer(includes) {
    const { size, padding } = this;
    return { totals: runningTotal(this.count, (i) => (includes(i) ? size[i] - (padding ? padding[i] : 0) : 0)) };
  }

  chunkAt(position) {
    return lastAtMost(this.offset, this.count, position);
  }

  bytesBefore({ totals, isTail }, position) {
    const i = this.chunkAt(position);
    const own = totals[i + 1] - totals[i];
    const inside = position - this.offset[i] - (isTail ? this.size[i] - own : 0);
    return totals[i] + Math.max(0, Math.min(own, inside));
  }

  describe(i) {
    const name = ["Hole", "Used", "Not recorded"][this.state[i]];
    return [["Chunk", name], ...describeChunk(this, i, this.state[i] === USED)];
  }
}

export async function readHeap(data) {
  const { count } = data;
  const size = await readNumbers(data.size, count);
  const regions = await readRegions(data.regions);
  const address = new BigUint64Array(count);
  for (const [number, { first, address: base }] of regions.entries()) {
    const end = regions[number + 1]?.first ?? count;
    address[first] = base;
    for (let i = first + 1; i < end; i++) address[i] = address[i - 1] + BigInt(size[i - 1]);
  }
  const state = Uint8Array.from(await readNumbers(data.inUse, count));
  const padding = await readNumbers(data.padding, count);
  return new Heap({ count, size, state, padding, address, regions, labels: await readLabels(data) });
}
