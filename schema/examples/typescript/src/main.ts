import { readFileSync, writeFileSync } from "node:fs";
import { largestChunks } from "./largest.ts";

const [input, output] = process.argv.slice(2);
if (!output) {
  console.error("usage: node main.ts IN.dump OUT.dump");
  process.exit(2);
}
writeFileSync(output, largestChunks(readFileSync(input)));
