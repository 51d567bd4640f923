// A preloaded library that gives its own cuInit for libcuda's, as those that share a GPU among containers do.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

static int (*true_init)(unsigned);

static int own_init(unsigned flags) { return true_init(flags); }

void *dlsym(void *handle, const char *name) {
  // These are the versions of dlsym on x86-64 and on aarch64.
  void *(*next)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
  if (!next) next = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.17");
  void *found = next(handle, name);
  if (!found || strcmp(name, "cuInit") != 0) return found;
  true_init = found;
  return own_init;
}
