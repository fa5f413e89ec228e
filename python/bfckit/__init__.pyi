from bfckit._core.allocator import Allocator as Allocator
from bfckit._core.annotation import annotate as annotate
from bfckit._core.attributes import AllocationAttributes as AllocationAttributes
from bfckit._core.attributes import AllocationEnd as AllocationEnd
from bfckit._core.buffer import Buffer as Buffer
from bfckit._core.host_memory import HostMemory as HostMemory
from bfckit._core.stats import AllocatorStats as AllocatorStats
from bfckit._core.sub_allocator import SubAllocator as SubAllocator
from bfckit._core.virtual_memory import VirtualMemory as VirtualMemory
from bfckit._generated.memory_v1 import *
from bfckit._generated.profile_v1 import *
from bfckit._generated.report_v1 import *
from bfckit.allocators.bfc import BFCAllocator as BFCAllocator
from bfckit.allocators.numpy_blocks import numpy_allocator as numpy_allocator
from bfckit.allocators.recording import RecordingAllocator as RecordingAllocator
from bfckit.allocators.system import SystemAllocator as SystemAllocator
from bfckit.allocators.tracking import TrackingAllocator as TrackingAllocator
from bfckit.commands.convert import convert as convert
from bfckit.commands.diff import diff as diff
from bfckit.commands.explain import explain as explain
from bfckit.commands.fit import fit as fit
from bfckit.commands.replay import replay as replay
from bfckit.errors import *
from bfckit.model.heap import Heap as Heap
from bfckit.model.trace import Trace as Trace
from bfckit.readers import read_heap as read_heap
from bfckit.readers import read_trace as read_trace
from bfckit.readers import read_traces as read_traces

__version__: str
