// Runs the example's browser bundle where nothing of Node exists: no process, Buffer, require or import.
import { readFileSync, writeFileSync } from "node:fs";
import { runInNewContext } from "node:vm";

const [bundle, input, output] = process.argv.slice(2);
const browserGlobals = { console, TextDecoder, TextEncoder };
const script = `${readFileSync(bundle, "utf8")}; example.largestChunks(new Uint8Array(bytes))`;
writeFileSync(output, runInNewContext(script, { ...browserGlobals, bytes: [...readFileSync(input)] }));
