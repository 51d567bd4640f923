/*
 * A library that poses as an OpenCL driver, a Vulkan driver and a CUDA runtime. At its first call it
 * writes its process's id to the file that PID_FILE names, and then does what FAULT says.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *fail(void) {
  FILE *file = fopen(getenv("PID_FILE"), "a");
  fprintf(file, "%d\n", (int)getpid());
  fclose(file);
  puts("a driver's chatter");
  fflush(stdout);
  if (!strcmp(getenv("FAULT"), "crash")) {
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
  }
  if (!strcmp(getenv("FAULT"), "kill")) raise(SIGKILL);
  if (!strcmp(getenv("FAULT"), "exit")) _exit(7);
  while (strcmp(getenv("FAULT"), "slow")) pause();
  sleep(2);
  return NULL;
}

void *clGetExtensionFunctionAddress(void) { return fail(); }
void *vk_icdGetInstanceProcAddr(void) { return fail(); }

int cudaRuntimeGetVersion(int *version) {
  fail();
  *version = 12040;
  return 0;
}
