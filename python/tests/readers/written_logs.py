"""Small logs in each dialect, written from a list of chunks."""

from collections import Counter

MIB = 1 << 20
LAST = 2**64 - 1
# Regions of (size, bytes requested); a hole has no request.
REGIONS = [
    [(256, 4), (512 * 1024, 0), (1536 * 1024 - 256, 1_000_000)],
    [(3 * MIB, 3 * MIB), (2 * MIB, 0), (3 * MIB, 3 * MIB)],
]
POOL, IN_USE, LARGEST_HOLE, LIMIT = 10 * MIB, 7 * MIB + 512 * 1024, 2 * MIB, 10 * MIB + 100
PADDING = 252 + 1536 * 1024 - 256 - 1_000_000
REQUEST = 100 * 128 * 64 * 4
ERROR = (
    "OOM when allocating tensor with shape[100,128,64] and type float on /device:GPU:0 by allocator {name}"
)
EXCEPTION = f"Traceback (most recent call last):\ntensorflow.errors.ResourceExhaustedError: {ERROR}\n"
BAR = "*" + "_" * 4 + "*" * 10 + "x" * 5 + "*" * 30 + "_" * 20 + "*" * 30
BANNER = "I tensorflow/core/platform/cpu_feature_guard.cc:210] This TensorFlow binary is optimized to use\n"
ERAS = ["0.8-1.3", "1.4-1.13", "1.14-2.1", "2.2-2.20", "2.21", "2.22"]


def human(size):
    if size < 1024:
        return f"{size}B"
    return f"{size / 1024:.1f}KiB" if size < MIB else f"{size // 1024 / 1024:.2f}MiB"


def report(era, name="GPU_0_bfc", regions=REGIONS, base=0x7F00_0000_0000, request=REQUEST, limit=LIMIT):
    """Return what an allocator prints when it has no room."""
    rank = ERAS.index(era)
    chunks = [chunk for region in regions for chunk in region]
    pool, in_use = sum(size for size, _ in chunks), sum(size for size, asked in chunks if asked)
    hole = max(size for size, asked in chunks if not asked)
    number = human if rank >= 4 else str
    opening = f"Allocator ({name}) ran out of memory trying to allocate {human(request)}"
    follows = "Current allocation summary follows."
    lines = [
        [],
        [f"{opening}.  {follows}"],
        [f"{opening} (rounded to {request}).  {follows}"],
        *[[f"{opening} (rounded to {request})requested by op net/Relu\n{follows}"]] * 2,
        [f"{opening} (rounded to {request}) from the lower end requested by op net/Relu\n{follows}"],
    ][rank]
    lines += [f"BFCAllocator dump for {name}"] * (rank >= 3)
    lines += [bin_line(256 << index, chunks, rank) for index in range(21)]
    lines.append(f"Bin for {human(request)} was {human(1 << request.bit_length() - 1)}, Chunk State: ")
    least = 1 << request.bit_length() - 1
    holes = [size for size, asked in chunks if not asked and size >= least]
    lines += [f"  Size: {human(size)} | Requested Size: 0B | in_use: 0" for size in holes]
    lines += chunk_lines(regions, base, rank)
    lines.append("     Summary of in-use Chunks by size: ")
    counts = sorted(Counter(size for size, asked in chunks if asked).items())
    lines += [f"{count} Chunks of size {size} totalling {human(size * count)}" for size, count in counts]
    lines.append(f"Sum Total of in-use chunks: {human(in_use)}")
    if rank == 5:
        lines.append(
            f"Allocator memory summary: rounded request {human(request)}, total free in pool "
            f"{human(pool - in_use)}, largest free chunk usable by lower end {human(hole)}, unallocated "
            f"bytes {human(limit - pool)}, pool size {human(pool)}, pool limit {human(limit)}"
        )
    elif rank >= 2:
        start = ["total_region_allocated_bytes_", "Total bytes in pool", "Total size in pool"][rank - 2]
        left = f"available {'size' if rank == 4 else 'bytes'}: {number(limit - pool)}"
        lines.append(f"{start}: {number(pool)} memory_limit_: {number(limit)} {left} curr_region_bytes_: 1")
    stats = {"Limit": number(limit), "InUse": number(in_use), "MaxInUse": number(pool), "NumAllocs": "77"}
    stats |= {"MaxAllocSize": number(3 * MIB), "LargestFreeBlock": number(hole if rank == 5 else 0)}
    lines += ["Stats: \n" + "".join(f"{key}: {value:>20}\n" for key, value in stats.items()), BAR]
    lines += [f"Ran out of memory trying to allocate {human(request)}.  See logs for memory state."] * (
        not rank
    )
    return "".join(
        f"2020-02-03 04:05:06.7: I tensorflow/core/bfc_allocator.cc:42] {line}\n" for line in lines
    )


def bin_line(bin_size, chunks, rank):
    inside = [
        (size, asked) for size, asked in chunks if bin_size <= size < 2 * bin_size and (rank or not asked)
    ]
    used = [size for size, asked in inside if asked]
    start = f"Bin ({bin_size}): \tTotal Chunks: {len(inside)}, Chunks in use: {len(used)}"
    total = f"{human(sum(size for size, _ in inside))} allocated for chunks."
    ending = f"{human(sum(used))} in use in bin. {human(sum(asked for _, asked in inside))} client-requested"
    return (
        f"{start}. {total} {ending}" if rank else f"{start} {total} 0B client-requested for chunks. {ending}"
    )


def chunk_lines(regions, base, rank):
    lines = []
    for index, region in enumerate(regions):
        address = base + (index << 32)
        lines += [f"Next region of size {sum(size for size, _ in region)}"] * (rank >= 2)
        for row, (size, asked) in enumerate(region, 1):
            state, link = "InUse" if asked else "Free ", LAST if row == len(region) else row
            lines.append(
                [
                    f"{'Chunk' if asked else 'Free'} at {address:#x} of size {size}",
                    f"{'Chunk' if asked else 'Free '} at {address:#x} of size {size}",
                    f"{state} at {address:016X} next {link} of size {size}",
                    *[f"{state} at {address:x} of size {size} next {link}"] * 2,
                    f"{state} at {address:x} of size {size} tag lower next {link}",
                ][rank]
            )
            address += size
    return lines if rank else sorted(lines, key=lambda line: line.startswith("Free"))


def fatal(era, name="GPU_0_bfc", **options):
    return report(era, name, **options) + EXCEPTION.format(name=name)


JAX_ACCOUNT = """RESOURCE_EXHAUSTED: Out of memory while trying to allocate 3221225472 bytes.
BufferAssignment OOM Debugging.
BufferAssignment stats:
             parameter allocation:  640.00MiB
              constant allocation:        64B
     preallocated temp allocation:    3.00GiB
                 total allocation:    3.75GiB
Peak buffers:
\tBuffer 1:
\t\tSize: 2.00GiB
\t\tOperator: op_name="jit(update)/encoder/softmax/exp" source_file="/src/nets/encoder.py" source_line=212
\t\tXLA Label: fusion
\t\tShape: (f32[8,8192,8192], pred[8])
\t\t==========================

\tBuffer 2:
\t\tSize: 512.00MiB
\t\tEntry Parameter Subshape: bf16[65536,4096]
\t\t==========================

"""
JAX = (
    "W0607 08:09:10.1 55 bfc_allocator.cc:501] Allocator (GPU_2_bfc) ran out of memory trying to allocate "
    f"3.00GiB (rounded to 3221225472)requested by op \nW0607 08:09:10.2 55 bfc_allocator.cc:512] {BAR}\n"
    f"E0607 08:09:10.3 55 client.cc:9] Execution of replica 0 failed: {JAX_ACCOUNT}"
    f"Traceback (most recent call last):\njaxlib.xla_extension.XlaRuntimeError: {JAX_ACCOUNT}"
)
