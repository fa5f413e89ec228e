import { hideTip } from "./dom.js";
import { readHeap } from "./heap.js";
import { HeapView } from "./heap_view.js";
import { readTrace } from "./trace.js";
import { TraceView } from "./trace_view.js";

addEventListener("scroll", hideTip);

for (const panel of document.querySelectorAll("[data-panel]")) {
  const data = JSON.parse(panel.querySelector("script").textContent);
  if (panel.dataset.panel === "heap") new HeapView(panel, data).show(await readHeap(data));
  else new TraceView(panel, await readTrace(data));
}
// The views asked for their frames first, so this runs once they are drawn.
requestAnimationFrame(() => {
  document.body.dataset.drawn = Math.round(performance.now());
});
