import { readFileSync, writeFileSync } from "node:fs";
import { largestChunks } from "./largest.js";

const [input, output] = process.argv.slice(2);
if (!output) {
  console.error("usage: node dist/main.js IN.dump OUT.dump");
  process.exit(2);
}
writeFileSync(output, largestChunks(readFileSync(input)));
