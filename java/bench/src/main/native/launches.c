// Launches an empty kernel through the driver, or through the stand-in for CUPTI where that is loaded.
#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define NATIVE(name) JNICALL Java_ai_gpufacts_bench_StreamGuardCost_##name
#define CALL(library, name, ...) require(((int (*)())dlsym(library, name))(__VA_ARGS__), name)

enum { DRIVER_API = 1, CBID_LAUNCH_KERNEL = 307 };

static void *driver, *kernel, *own_stream, *subscriber;
static int (*simulate)(const char *, void *, int);

static void require(int status, const char *function) {
  if (status) {
    fprintf(stderr, "%s returned %d\n", function, status);
    exit(1);
  }
}

JNIEXPORT void NATIVE(prepare)(JNIEnv *env, jclass type) {
  void *context, *module;
  driver = dlopen("libcuda.so.1", RTLD_NOW);
  CALL(driver, "cuInit", 0);
  own_stream = &own_stream;
  if ((simulate = dlsym(driver, "standinLaunch"))) return;
  CALL(driver, "cuDevicePrimaryCtxRetain", &context, 0);
  CALL(driver, "cuCtxSetCurrent", context);
  CALL(driver, "cuModuleLoadData", &module,
       ".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry empty() { ret; }\n");
  CALL(driver, "cuModuleGetFunction", &kernel, module, "empty");
  CALL(driver, "cuStreamCreate", &own_stream, 1);
}

// Returns the nanoseconds that one launch took on the host.
JNIEXPORT jdouble NATIVE(launch)(JNIEnv *env, jclass type, jint count, jboolean clean) {
  int (*launch)(void *, int, int, int, int, int, int, int, void *, void *, void *) =
      dlsym(driver, "cuLaunchKernel");
  void *stream = clean ? own_stream : NULL;
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int made = 0; made < count; made++) {
    require(simulate ? simulate("empty", stream, 0) : launch(kernel, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL),
            "the launch");
  }
  clock_gettime(CLOCK_MONOTONIC, &end);
  if (!simulate) CALL(driver, "cuCtxSynchronize");
  return ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / count;
}

static void empty(void *user, int domain, int id, const void *data) {}

// Subscribes an empty callback to the CUPTI that the process has loaded, or ends that.
JNIEXPORT void NATIVE(listen)(JNIEnv *env, jclass type, jboolean on) {
  void *cupti = simulate ? driver : dlopen("libcupti.so.13", RTLD_NOW | RTLD_NOLOAD);
  if (!cupti) cupti = dlopen("libcupti.so.12", RTLD_NOW | RTLD_NOLOAD);
  if (on) {
    CALL(cupti, "cuptiSubscribe", &subscriber, empty, NULL);
    CALL(cupti, "cuptiEnableCallback", 1, subscriber, DRIVER_API, CBID_LAUNCH_KERNEL);
  } else {
    CALL(cupti, "cuptiUnsubscribe", subscriber);
  }
}
