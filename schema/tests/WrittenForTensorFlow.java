import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.tensorflow.proto.AllocationRecord;
import org.tensorflow.proto.AllocatorMemoryUsed;
import org.tensorflow.proto.AllocatorMemoryUsedOrBuilder;
import org.tensorflow.proto.BfcMemoryMap.BinSummary;
import org.tensorflow.proto.BfcMemoryMap.MemAllocatorStats;
import org.tensorflow.proto.BfcMemoryMap.MemChunk;
import org.tensorflow.proto.BfcMemoryMap.MemoryDump;
import org.tensorflow.proto.BfcMemoryMap.MemoryDumpOrBuilder;
import org.tensorflow.proto.BfcMemoryMap.SnapShot;
import org.tensorflow.proto.RunMetadata;
import org.tensorflow.proto.profiler.Xplane.XSpace;
import org.tensorflow.proto.profiler.Xplane.XStat;

/** Uses TensorFlow's own Java classes. The test builds it as it stands, and again with bfckit's imports. */
public class WrittenForTensorFlow {
  public static void main(String[] args) throws IOException {
    editDump(MemoryDump.parseFrom(Files.readAllBytes(Path.of(args[0]))));
    trackAnOp();
    writeProfile();
  }

  static void editDump(MemoryDump recorded) {
    MemoryDump.Builder dump = recorded.toBuilder();
    dump.mergeStats(MemAllocatorStats.newBuilder().setNumAllocs(3).setFragmentationMetric(0.5f).build());
    dump.getChunkBuilder(0).setOpName("conv").clearInUse();
    dump.addChunk(1, MemChunk.newBuilder().setAddress(-256L).setBin(-1)).removeChunk(2);
    dump.setBinSummary(0, BinSummary.getDefaultInstance());
    dump.addSnapShot(SnapShot.newBuilder().setActionCount(7).setSize(512));
    describe(recorded);
    describe(dump);
    print(dump.build().toByteArray());
  }

  static void describe(MemoryDumpOrBuilder dump) {
    System.out.println(dump.getAllocatorName() + " " + dump.hasStats() + " " + dump.getChunkCount());
    System.out.println(dump.getStatsOrBuilder().getNumAllocs() + " " + dump.getChunkOrBuilder(1).getAddress());
  }

  static void trackAnOp() {
    AllocatorMemoryUsed.Builder used = AllocatorMemoryUsed.newBuilder().setAllocatorName("cpu").setPeakBytes(768);
    used.addAllocationRecords(AllocationRecord.newBuilder().setAllocMicros(1).setAllocBytes(768));
    used.addAllocationRecordsBuilder().setAllocMicros(2).setAllocBytes(-768);
    AllocatorMemoryUsedOrBuilder view = used;
    System.out.println(view.getAllocationRecordsOrBuilderList().size() + " " + view.getPeakBytes());

    RunMetadata.Builder run = RunMetadata.newBuilder();
    run.getStepStatsBuilder().addDevStatsBuilder().putThreadNames(4, "main").addNodeStatsBuilder().addMemory(used);
    print(run.build().toByteArray());
  }

  static void writeProfile() {
    XStat stat = XStat.newBuilder().setMetadataId(1).setUint64Value(-1L).build();
    System.out.println(stat.getValueCase() == XStat.ValueCase.UINT64_VALUE);
    XSpace.Builder space = XSpace.newBuilder();
    space.addPlanesBuilder().setName("/host:CPU").addLinesBuilder().addEventsBuilder().setOffsetPs(0).addStats(stat);
    print(space.build().toByteArray());
  }

  static void print(byte[] message) {
    System.out.println(HexFormat.of().formatHex(message));
  }
}
