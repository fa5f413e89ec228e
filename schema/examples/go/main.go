// Prints the five largest chunks of a dump, and writes a copy under another allocator name.
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"slices"

	memoryv1 "bfckit/memory/v1"
	"google.golang.org/protobuf/proto"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: largest-chunks IN.dump OUT.dump")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(in, out string) error {
	data, err := os.ReadFile(in)
	if err != nil {
		return err
	}
	var dump memoryv1.MemoryDump
	if err := proto.Unmarshal(data, &dump); err != nil {
		return err
	}

	chunks := slices.Clone(dump.Chunk)
	slices.SortStableFunc(chunks, func(a, b *memoryv1.MemChunk) int { return cmp.Compare(b.Size, a.Size) })
	for _, chunk := range chunks[:min(5, len(chunks))] {
		state := "free"
		if chunk.InUse {
			state = "in use"
		}
		fmt.Printf("%d bytes at %#x, %s\n", chunk.Size, chunk.Address, state)
	}

	dump.AllocatorName = "copy"
	data, err = proto.Marshal(&dump)
	if err != nil {
		return err
	}
	return os.WriteFile(out, data, 0o644)
}
