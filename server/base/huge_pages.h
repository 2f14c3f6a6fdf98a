// Huge pages for the densely used part of the heap.
//
// A query reads scattered memory, and without huge pages it spends much of its time on TLB misses.
// But a huge page around one live block makes its free neighbours resident, and the allocator never
// returns those. So the process gets new huge pages only in these two ways. Thread-safe.

#ifndef WAYPOST_SERVER_BASE_HUGE_PAGES_H_
#define WAYPOST_SERVER_BASE_HUGE_PAGES_H_

#include <cstddef>

namespace waypost {

// While one exists, page faults make huge pages. For work that fills hundreds of them.
class HugePageScope {
 public:
  HugePageScope();
  HugePageScope(const HugePageScope&) = delete;
  HugePageScope& operator=(const HugePageScope&) = delete;
  ~HugePageScope();
};

// Call it after building `new_bytes` of long-lived data. Once enough has accumulated, copies each
// 2 MiB of anonymous memory that is mostly resident onto a huge page. That needs Linux 6.1.
void CollapseDensePages(std::size_t new_bytes);

}  // namespace waypost

#endif  // WAYPOST_SERVER_BASE_HUGE_PAGES_H_
