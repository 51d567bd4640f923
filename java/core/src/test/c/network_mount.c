/* When preloaded, this makes every file system call itself NFS, whose locks other hosts miss. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/magic.h>
#include <sys/vfs.h>

int fstatfs(int descriptor, struct statfs *system) {
  int (*real)(int, struct statfs *) = dlsym(RTLD_NEXT, "fstatfs");
  int result = real(descriptor, system);
  system->f_type = NFS_SUPER_MAGIC;
  return result;
}
