"""What follows from the order of an allocator's events, and that order itself where times are equal."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from bfckit._core.column cimport Column, column_of, heed_interrupt, zeros
from bfckit._core.int_map cimport IntMap, exchange, look_up

cdef enum:
    STEPS_PER_EVENT = 256  # bounds a search that cannot succeed, as when events were dropped


def link_frees(ids, size):
    """Return each free's origin, and the first row that frees an id that is not live or takes one that is."""
    cdef Column keys = column_of(ids, "uint64", len(size))
    cdef Column sizes = column_of(size, "int64", keys.length)
    cdef Column origin = zeros(keys.length, "int64")
    cdef IntMap holders = IntMap()
    cdef Py_ssize_t row, first_conflict = -1
    cdef int64_t holder
    cdef bint is_free
    for row in range(keys.length):
        heed_interrupt(row)
        is_free = (<int64_t*>sizes.data)[row] == 0
        holder = exchange(holders, (<uint64_t*>keys.data)[row], -1 if is_free else row)
        (<int64_t*>origin.data)[row] = holder if is_free else -1
        if is_free == (holder < 0) and first_conflict < 0:
            first_conflict = row
    return origin.array, None if first_conflict < 0 else first_conflict


cdef struct Thread:
    int64_t next_row
    int64_t end_row


cdef struct Move:
    int64_t thread
    int64_t earlier_kind  # of the last event at the same address, to undo the move


@cython.final
cdef class _TieBreaker:
    cdef list columns
    cdef Py_ssize_t count
    cdef int64_t* time
    cdef int32_t* line
    cdef uint8_t* is_allocation
    cdef uint64_t* address
    cdef int64_t* before
    cdef int64_t* after
    cdef int64_t* order
    cdef Thread* threads
    cdef Move* moves
    cdef IntMap last_kind

    cdef void* hold(self, Column column) except NULL:
        self.columns.append(column)
        return column.data

    cdef int run(self) except -1:
        cdef Py_ssize_t start = 0, stop, row
        while start < self.count:
            stop = self.end_of_tie(start)
            if self.line[start] == self.line[stop - 1] or not self.search(start, stop):
                for row in range(start, stop):
                    heed_interrupt(row)
                    self.order[row] = row
                    exchange(self.last_kind, self.address[row], self.is_allocation[row])
            start = stop
        return 0

    cdef Py_ssize_t end_of_tie(self, Py_ssize_t start) noexcept:
        cdef Py_ssize_t stop = start
        while stop < self.count and self.time[stop] == self.time[start]:
            stop += 1
        return stop

    cdef Py_ssize_t split_by_thread(self, Py_ssize_t start, Py_ssize_t stop) noexcept:
        cdef Py_ssize_t row, thread_count = 0
        for row in range(start, stop):
            if row == start or self.line[row] != self.line[row - 1]:
                self.threads[thread_count].next_row = row
                thread_count += 1
            self.threads[thread_count - 1].end_row = row + 1
        return thread_count

    cdef bint search(self, Py_ssize_t start, Py_ssize_t stop) except -1:
        """Interleave the threads' events depth first, so that each one follows from those before it."""
        cdef Py_ssize_t thread_count = self.split_by_thread(start, stop)
        cdef Py_ssize_t step, place = start, thread = 0
        for step in range(STEPS_PER_EVENT * (stop - start)):
            heed_interrupt(start + step)
            if place == stop and (start > 0 or self.leads_on(stop)):
                return True
            if thread == thread_count:
                if place == start:
                    return False
                place -= 1
                thread = self.undo(place, place - start) + 1
            elif self.can_follow(self.threads[thread], place):
                self.take(thread, place, place - start)
                place += 1
                thread = 0
            else:
                thread += 1
        return False

    cdef bint can_follow(self, Thread thread, Py_ssize_t place) noexcept:
        cdef int64_t row = thread.next_row
        return (
            row < thread.end_row
            and (place == 0 or self.before[row] == self.after[self.order[place - 1]])
            and look_up(self.last_kind, self.address[row]) != self.is_allocation[row]
        )

    cdef bint leads_on(self, Py_ssize_t stop) noexcept:
        """The first tie of a trace has no total to start from, so the events after it must settle it."""
        cdef Py_ssize_t row
        for row in range(stop, self.end_of_tie(stop)):
            if self.before[row] == self.after[self.order[stop - 1]]:
                return True
        return stop == self.count

    cdef int take(self, Py_ssize_t thread, Py_ssize_t place, Py_ssize_t depth) except -1:
        cdef int64_t row = self.threads[thread].next_row
        self.threads[thread].next_row += 1
        self.order[place] = row
        self.moves[depth] = Move(thread, exchange(self.last_kind, self.address[row], self.is_allocation[row]))
        return 0

    cdef Py_ssize_t undo(self, Py_ssize_t place, Py_ssize_t depth) except -1:
        cdef Move move = self.moves[depth]
        exchange(self.last_kind, self.address[self.order[place]], move.earlier_kind)
        self.threads[move.thread].next_row -= 1
        return move.thread


def break_ties(*, time, line, is_allocation, address, before, after):
    """Return the true order of rows that are sorted by time, then line.

    Among events of one time, each line keeps its order, each event starts from the bytes in use (`before`)
    that the last one left (`after`), and each address is taken and freed in turn. A tie with no such order
    stays as it is.
    """
    cdef _TieBreaker breaker = _TieBreaker()
    cdef Py_ssize_t count = len(time)
    cdef Column order = zeros(count, "int64")
    breaker.columns, breaker.count, breaker.last_kind = [], count, IntMap()
    breaker.time = <int64_t*>breaker.hold(column_of(time, "int64", count))
    breaker.line = <int32_t*>breaker.hold(column_of(line, "int32", count))
    breaker.is_allocation = <uint8_t*>breaker.hold(column_of(is_allocation, "bool", count))
    breaker.address = <uint64_t*>breaker.hold(column_of(address, "uint64", count))
    breaker.before = <int64_t*>breaker.hold(column_of(before, "int64", count))
    breaker.after = <int64_t*>breaker.hold(column_of(after, "int64", count))
    breaker.order = <int64_t*>breaker.hold(order)
    breaker.threads = <Thread*>breaker.hold(zeros(2 * count, "int64"))
    breaker.moves = <Move*>breaker.hold(zeros(2 * count, "int64"))
    breaker.run()
    return order.array
