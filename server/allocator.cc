// Configures jemalloc, which reads this symbol when it starts.
//
// It asks for huge pages, which base/huge_pages.h grants only at times. The background thread gives
// back what a build or a dropped version has freed, even if the server then falls idle. An idle
// thread never flushes its cache, and each block in it pins a slab, so those caches are kept small.

extern "C" {
const char* malloc_conf =
    "thp:always,background_thread:true,dirty_decay_ms:1000,"
    "tcache_max:4096,tcache_nslots_small_max:20";
}
