// Lets the compiler vectorize a function's plain loops for each generation of x86-64, and picks one
// when the program loads. The sanitizers cannot run that choice, and Clang cannot make it for
// templates.

#ifndef WAYPOST_SERVER_INDEX_MULTIVERSION_H_
#define WAYPOST_SERVER_INDEX_MULTIVERSION_H_

#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(__SANITIZE_THREAD__)
#define WAYPOST_MULTIVERSION \
  [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), gnu::flatten]]
#else
#define WAYPOST_MULTIVERSION
#endif

#endif  // WAYPOST_SERVER_INDEX_MULTIVERSION_H_
