import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { MemoryDumpSchema } from "bfckit-schema";

/** Prints the five largest chunks of a dump, and returns a copy under another allocator name. */
export function largestChunks(bytes: Uint8Array): Uint8Array {
  const dump = fromBinary(MemoryDumpSchema, bytes);

  // Sizes and addresses are bigints.
  const largest = dump.chunk.toSorted((a, b) => Number(b.size - a.size)).slice(0, 5);
  for (const { size, address, inUse } of largest) {
    console.log(`${size} bytes at 0x${address.toString(16)}, ${inUse ? "in use" : "free"}`);
  }

  dump.allocatorName = "copy";
  return toBinary(MemoryDumpSchema, dump);
}
