import bfckit.memory.v1.MemChunk;
import bfckit.memory.v1.MemoryDump;

/** Prints the five largest chunks of a dump, and writes a copy under another allocator name. */
void main(String[] args) throws IOException {
  if (args.length != 2) {
    System.err.println("usage: LargestChunks IN.dump OUT.dump");
    System.exit(2);
  }
  MemoryDump dump = MemoryDump.parseFrom(Files.readAllBytes(Path.of(args[0])));

  List<MemChunk> largest =
      dump.getChunkList().stream()
          .sorted(Comparator.comparingLong(MemChunk::getSize).reversed())
          .limit(5)
          .toList();
  for (MemChunk chunk : largest) {
    String state = chunk.getInUse() ? "in use" : "free";
    // A uint64 arrives in a signed long, which %x prints as unsigned.
    System.out.printf("%d bytes at 0x%x, %s%n", chunk.getSize(), chunk.getAddress(), state);
  }

  MemoryDump copy = dump.toBuilder().setAllocatorName("copy").build();
  Files.write(Path.of(args[1]), copy.toByteArray());
}
