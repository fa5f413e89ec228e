import { element, shareCell } from "./dom.js";
import { formatCount, formatSize, roundSize } from "./format.js";
import { HOLE, USED } from "./heap.js";

const BIN_COUNT = 21;
const SMALLEST_CHUNK = 256;

const binOf = (size) => 31 - Math.clz32(Math.max(1, Math.min(size / SMALLEST_CHUNK, 2 ** (BIN_COUNT - 1))));

/** Lists the bins that have a chunk, and the one that the failed request belongs to. */
export function showBins(body, heap, request) {
  const bins = Array.from({ length: BIN_COUNT }, () => ({ counts: [0, 0, 0], bytes: [0, 0, 0] }));
  for (let i = 0; i < heap.count; i++) {
    const bin = bins[binOf(heap.size[i])];
    bin.counts[heap.state[i]]++;
    bin.bytes[heap.state[i]] += heap.size[i];
  }
  const most = Math.max(...bins.flatMap(({ bytes }) => [bytes[USED], bytes[HOLE]]));
  const rows = bins.map(({ counts, bytes }, number) => {
    const isWanted = request && number === binOf(request);
    if (!(isWanted || counts[USED] || counts[HOLE])) return null;
    const cell = (state) =>
      shareCell(
        counts[state] ? `${formatSize(bytes[state])} in ${formatCount(counts[state])}` : "",
        bytes[state] / most,
      );
    const name = element("td", "", roundSize(SMALLEST_CHUNK * 2 ** number), isWanted ? " ◂" : "");
    return element("tr", isWanted ? "wanted" : "", name, cell(USED), cell(HOLE));
  });
  body.replaceChildren(...rows.filter(Boolean).reverse());
}
