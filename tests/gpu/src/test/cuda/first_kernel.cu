// A real program: it runs one kernel through the runtime, and exits with 0 if the result is right.
// Given a number, it instead holds all but that many MiB of the GPU until it is ended.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "answer.cu"

int main(int count, char** arguments) {
  if (count < 2) {
    int error = cudaFree(nullptr);
    if (!error) error = launch_answer();
    printf("%d", error);
    return error != 0;
  }
  size_t free, total;
  void* held;
  if (cudaMemGetInfo(&free, &total) || cudaMalloc(&held, free - (atol(arguments[1]) << 20))) return 1;
  printf("holding as process %d\n", getpid());
  fflush(stdout);
  sleep(120);
}
