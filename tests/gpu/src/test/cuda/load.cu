// load PERCENT SECONDS MIB: holds that much memory, and keeps the GPU busy for that part of each
// second. It prints its process id once it holds the memory.
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

__global__ void spin(unsigned long long nanos) {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  } while (now - start < nanos);
}

int main(int, char **arguments) {
  unsigned long long percent = atoi(arguments[1]);
  void *memory;
  if (cudaMalloc(&memory, size_t(atoi(arguments[3])) << 20) != cudaSuccess) return 1;
  printf("holding as %d.\n", getpid());
  fflush(stdout);
  auto start = std::chrono::steady_clock::now();
  for (int second = 1; second <= atoi(arguments[2]); second++) {
    if (percent > 0) spin<<<1, 1>>>(percent * 10000000);
    if (cudaDeviceSynchronize() != cudaSuccess) return 2;
    std::this_thread::sleep_until(start + std::chrono::seconds(second));
  }
}
