// with_fault FAULT... -- COMMAND...: runs a command with faults that only it and its children have.
// Mounts are made in a namespace of their own, and no setting of the card is touched. Needs root.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int limit(int resource, const char *value) {
  struct rlimit both = {atoll(value), atoll(value)};
  return setrlimit(resource, &both);
}

// Makes one system call fail with EPERM.
static int refuse(unsigned number) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

static int remount(const char *path, unsigned long flag) {
  return mount(path, path, NULL, MS_BIND | MS_REC, NULL) ||
         mount(NULL, path, NULL, MS_BIND | MS_REMOUNT | flag, NULL);
}

// Puts an empty folder over a folder, and /dev/null over any other file.
static int cover(const char *path) {
  struct stat found;
  if (stat(path, &found)) return -1;
  return S_ISDIR(found.st_mode) ? mount("none", path, "tmpfs", 0, NULL)
                                : mount("/dev/null", path, NULL, MS_BIND, NULL);
}

static int make(const char *fault, const char *value) {
  if (!strcmp(fault, "files")) return limit(RLIMIT_NOFILE, value);
  if (!strcmp(fault, "addresses")) return limit(RLIMIT_AS, value);
  if (!strcmp(fault, "data")) return limit(RLIMIT_DATA, value);
  if (!strcmp(fault, "threads")) return limit(RLIMIT_NPROC, value);
  if (!strcmp(fault, "locked")) return limit(RLIMIT_MEMLOCK, value);
  if (!strcmp(fault, "refuse")) return refuse(atoi(value));
  if (!strcmp(fault, "cover")) return cover(value);
  if (!strcmp(fault, "read-only")) return remount(value, MS_RDONLY);
  if (!strcmp(fault, "no-devices")) return remount(value, MS_NODEV);
  if (!strcmp(fault, "no-programs")) return remount(value, MS_NOEXEC);
  if (!strcmp(fault, "proc")) return mount("proc", "/proc", "proc", 0, value);
  if (!strcmp(fault, "no-network")) return unshare(CLONE_NEWNET);
  if (!strcmp(fault, "user")) return setgid(atoi(value)) || setuid(atoi(value));
  if (!strcmp(fault, "set")) return putenv(strdup(value));
  return errno = EINVAL;
}

int main(int count, char **arguments) {
  (void)count;
  if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL)) {
    perror("with_fault: a mount namespace");
    return 125;
  }
  while (*++arguments && strcmp(*arguments, "--")) {
    char *value = *arguments, *fault = strsep(&value, "=");
    if (make(fault, value ?: "")) {
      fprintf(stderr, "with_fault: %s: %s\n", fault, strerror(errno));
      return 125;
    }
  }
  if (*arguments) execvp(arguments[1], arguments + 1);
  perror("with_fault: the command");
  return 125;
}
