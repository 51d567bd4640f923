/* A JNI library that uses cuBLAS and cuDNN. Their wheels' headers need a toolkit, so the few
 * declarations are here. Each function returns a sum, or the negated number of the failed line. */
#include <jni.h>
#include <stddef.h>

#define TRY(call) if ((call) != 0) return -__LINE__
enum { TO_DEVICE = 1, TO_HOST = 2, SIDE = 4, CELLS = SIDE * SIDE };
static const float ONE = 1, ZERO = 0;

int cudaMalloc(void **, size_t);
int cudaMemcpy(void *, const void *, size_t, int);
int cublasCreate_v2(void **);
int cublasSgemm_v2(void *, int, int, int, int, int, const float *, const void *, int, const void *,
                   int, const float *, void *, int);
int cudnnCreate(void **);
int cudnnCreateTensorDescriptor(void **);
int cudnnCreateFilterDescriptor(void **);
int cudnnCreateConvolutionDescriptor(void **);
int cudnnSetTensor4dDescriptor(void *, int, int, int, int, int, int);
int cudnnSetFilter4dDescriptor(void *, int, int, int, int, int, int);
int cudnnSetConvolution2dDescriptor(void *, int, int, int, int, int, int, int, int);
int cudnnConvolutionForward(void *, const void *, void *, const void *, void *, const void *,
                            void *, int, void *, size_t, const void *, void *, void *);

static void *filled(float value) {
  float cells[CELLS];
  void *memory;
  for (int cell = 0; cell < CELLS; cell++) cells[cell] = value;
  if (cudaMalloc(&memory, sizeof cells) != 0) return NULL;
  return cudaMemcpy(memory, cells, sizeof cells, TO_DEVICE) == 0 ? memory : NULL;
}

static float sum(const void *memory) {
  float cells[CELLS], total = 0;
  TRY(cudaMemcpy(cells, memory, sizeof cells, TO_HOST));
  for (int cell = 0; cell < CELLS; cell++) total += cells[cell];
  return total;
}

/* Multiplies a matrix of twos by one of threes. */
JNIEXPORT jfloat JNICALL Java_ai_gpufacts_gpu_RealCardLibrariesTest_multiply(JNIEnv *env, jclass type) {
  void *blas, *product = filled(0);
  TRY(cublasCreate_v2(&blas));
  TRY(cublasSgemm_v2(blas, 0, 0, SIDE, SIDE, SIDE, &ONE, filled(2), SIDE, filled(3), SIDE, &ZERO,
                     product, SIDE));
  return sum(product);
}

/* Convolves an image of twos with a 3 x 3 filter of ones, without padding. */
JNIEXPORT jfloat JNICALL Java_ai_gpufacts_gpu_RealCardLibrariesTest_convolve(JNIEnv *env, jclass type) {
  void *dnn, *in, *out, *filter, *convolution, *result = filled(0);
  TRY(cudnnCreate(&dnn));
  TRY(cudnnCreateTensorDescriptor(&in));
  TRY(cudnnCreateTensorDescriptor(&out));
  TRY(cudnnCreateFilterDescriptor(&filter));
  TRY(cudnnCreateConvolutionDescriptor(&convolution));
  TRY(cudnnSetTensor4dDescriptor(in, 0, 0, 1, 1, SIDE, SIDE));
  TRY(cudnnSetTensor4dDescriptor(out, 0, 0, 1, 1, SIDE - 2, SIDE - 2));
  TRY(cudnnSetFilter4dDescriptor(filter, 0, 0, 1, 1, 3, 3));
  TRY(cudnnSetConvolution2dDescriptor(convolution, 0, 0, 1, 1, 1, 1, 1, 0));
  TRY(cudnnConvolutionForward(dnn, &ONE, in, filled(2), filter, filled(1), convolution, 0, NULL, 0,
                              &ZERO, out, result));
  return sum(result);
}
