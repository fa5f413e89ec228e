import { addUp, readLabels, readNumbers, readRegions, readWords } from "./columns.js";
import { Heap, HOLE, UNKNOWN, USED } from "./heap.js";

/** Chunks in address order. Chunk `i` is live after each event from `start[i]` to before `end[i]`. */
export async function readTrace(data) {
  const { count, events, peakEvent, failureEvent, limit, isExact } = data;
  const trace = { count, events, peakEvent, failureEvent, limit, isExact, labels: await readLabels(data) };
  for (const name of ["start", "size", "padding"]) trace[name] = await readNumbers(data[name], count);
  const { start, size } = trace;
  const lifetime = await readNumbers(data.lifetime, count);
  trace.end = lifetime.map((length, i) => (length ? start[i] + length - 1 : events));
  trace.microseconds = addUp(await readNumbers(data.microseconds, events));

  const change = await readNumbers(data.unlisted, events);
  for (let i = 0; i < count; i++) {
    change[start[i]] += size[i];
    if (trace.end[i] < events) change[trace.end[i]] -= size[i];
  }
  trace.inUse = addUp(change);

  if (data.address) {
    trace.address = addUp(await readWords(data.address, count));
    trace.regions = await readRegions(data.regions);
    placeChunks(trace);
  }
  return trace;
}

/** Lays the touched part of each region end to end, and gives each chunk its place on that axis. */
function placeChunks(trace) {
  const { address, size, start, regions } = trace;
  trace.place = new Float64Array(trace.count);
  trace.extent = 0;
  for (const [number, region] of regions.entries()) {
    region.last = regions[number + 1]?.first ?? trace.count;
    region.place = trace.extent;
    region.since = trace.isExact ? trace.events : 0;
    for (let i = region.first; i < region.last; i++) {
      trace.place[i] = region.place + Number(address[i] - region.address);
      trace.extent = Math.max(trace.extent, trace.place[i] + size[i]);
      region.since = Math.min(region.since, start[i]);
    }
  }
}

/** The heap just after an event. Holes that touch are always merged, so each gap is one hole. */
export function heapAt(trace, event) {
  const [rows, sizes, addresses, regions] = [[], [], [], []];
  const add = (row, size, address) => {
    rows.push(row);
    sizes.push(size);
    addresses.push(address);
  };
  for (const region of trace.regions ?? [{ first: 0, last: trace.count }]) {
    if (region.since > event) continue;
    if (trace.address) regions.push({ address: region.address, first: rows.length });
    let filled = 0;
    for (let i = region.first; i < region.last; i++) {
      if (trace.start[i] > event || trace.end[i] <= event) continue;
      const at = trace.address ? trace.place[i] - region.place : filled;
      // Chunks overlap only where the profiler dropped a free.
      if (at < filled) continue;
      if (at > filled) add(-1, at - filled, region.address + BigInt(filled));
      add(i, trace.size[i], trace.address?.[i]);
      filled = at + trace.size[i];
    }
    if (filled < region.size) add(-1, region.size - filled, region.address + BigInt(filled));
  }
  const take = (column) => column && new Float64Array(rows).map((row) => (row < 0 ? 0 : column[row]));
  const labels = Object.entries(trace.labels).map(([kind, { names, codes }]) => [kind, { names, codes: take(codes) }]);
  const gap = trace.isExact ? HOLE : UNKNOWN;
  return new Heap({
    count: rows.length,
    size: new Float64Array(sizes),
    address: trace.address && new BigUint64Array(addresses),
    state: new Uint8Array(rows.map((row) => (row < 0 ? gap : USED))),
    padding: take(trace.padding),
    labels: Object.fromEntries(labels),
    regions,
    isPartial: !trace.isExact,
  });
}
