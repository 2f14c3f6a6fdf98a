// Times what is particular to chunk worlds.

#ifndef WAYPOST_BENCHMARKS_CHUNKS_H_
#define WAYPOST_BENCHMARKS_CHUNKS_H_

#include "benchmarks/workload.h"

namespace waypost::benchmark {

// Short queries, the corridor method, and chunks that come and go. With `grow`, also a copy of the
// city that is put together one chunk at a time.
void BenchmarkChunks(const WorkloadOptions& workload, bool grow);

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_CHUNKS_H_
