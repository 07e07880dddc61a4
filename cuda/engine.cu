#include "cuda/engine.h"

#include "base/timeline.h"
#include "cuda/driver.cuh"
#include "cuda/module.cuh"
#include "cuda/sort.cuh"

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

namespace {

constexpr uint64_t long_item = 300;             /* as a launch's cost */
constexpr size_t plain_shared_bytes = 48 << 10; /* a kernel must ask for more than this */

struct allocation {
    allocation *next;
    void *memory;
    sk_memory where;
};

/* A mark on SK_COMPUTE is a stamp, and one on another stream an event. */
struct cuda_mark {
    cudaEvent_t event;
    uint64_t stamp;
    bool stamped;
};

struct cuda_engine {
    sk_engine engine;
    cudaStream_t streams[SK_STREAMS];
    sk_cuda_queue queue; /* of SK_COMPUTE */
    uint32_t processors;
    cudaEvent_t fence, anchor;
    double anchor_time; /* when the device reached `anchor`, on the host's clock */
    uint64_t first_stamp;
    double first_time; /* of that stamp, on the host's clock */
    cuda_mark *marks;  /* pinned */
    uint32_t mark_count;
    allocation *allocations;
    void *mapped;
    CUcontext callers; /* what was current before the engine's own; may be NULL */
    bool has_context;
};

cuda_engine *own(sk_engine *engine) { return reinterpret_cast<cuda_engine *>(engine); }

bool succeeded(sk_engine *engine, cudaError_t code, const char *doing) {
    if (code != cudaSuccess && engine->status == SK_OK)
        engine->status =
            SK_FAIL(&engine->error, SK_FAILED, "%s failed while %s: %s%s", engine->name, doing,
                    cudaGetErrorString(code),
                    code == cudaErrorNoKernelImageForDevice ? "; add its architecture to "
                                                              "CUDA_ARCHS and rebuild"
                                                            : "");
    return engine->status == SK_OK;
}

/* Makes a runtime call unless the engine has failed, and says whether all is still well. */
#define ATTEMPT(engine, call, doing) ((engine)->status == SK_OK && succeeded(engine, call, doing))

__global__ void only_stamp(const uint32_t, const sk_turn turn) { sk_await_turn(turn); }

/* For when no kernel is to follow the last mark. */
void take_stamp(sk_engine *engine) {
    const uint32_t nothing = 0;
    if (own(engine)->queue.stamp)
        (void)ATTEMPT(engine,
                      sk_cuda_launch(&own(engine)->queue, (const void *)only_stamp, 1, 1, &nothing),
                      "timing");
}

void finish(sk_engine *engine) {
    take_stamp(engine);
    (void)ATTEMPT(engine, cudaDeviceSynchronize(), "computing");
}

void *allocate(sk_engine *engine, sk_memory where, size_t bytes) {
    allocation *entry = static_cast<allocation *>(calloc(1, sizeof(allocation)));
    if (!entry) {
        engine->status = SK_NO_MEMORY(&engine->error);
        return nullptr;
    }
    entry->next = own(engine)->allocations;
    entry->where = where;
    own(engine)->allocations = entry;
    bytes = SK_MAX(bytes, 1);
    if (where == SK_PINNED_MEMORY) {
        if (ATTEMPT(engine, cudaMallocHost(&entry->memory, bytes), "pinning host memory"))
            memset(entry->memory, 0, bytes);
    } else if (ATTEMPT(engine, cudaMalloc(&entry->memory, bytes), "allocating memory") &&
               ATTEMPT(engine, cudaMemset(entry->memory, 0, bytes), "clearing memory")) {
        finish(engine);
    }
    return entry->memory;
}

void copy(sk_engine *engine, sk_stream stream, void *to, const void *from, size_t bytes) {
    take_stamp(engine);
    (void)ATTEMPT(engine,
                  cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, own(engine)->streams[stream]),
                  "copying");
}

const void *share(sk_engine *engine, const void *host, size_t bytes) {
    void *device = allocate(engine, SK_ENGINE_MEMORY, bytes);
    copy(engine, SK_COMPUTE, device, host, bytes);
    finish(engine);
    return device;
}

const void *map(sk_engine *engine, const void *host, size_t bytes) {
    void *device = nullptr, *memory = const_cast<void *>(host);
    if (ATTEMPT(engine, cudaHostRegister(memory, bytes, cudaHostRegisterMapped),
                "pinning the table")) {
        own(engine)->mapped = memory;
        succeeded(engine, cudaHostGetDevicePointer(&device, memory, 0), "mapping the table");
    }
    return device;
}

void order(sk_engine *engine, sk_stream later, sk_stream earlier) {
    cuda_engine *cuda = own(engine);
    take_stamp(engine);
    if (ATTEMPT(engine, cudaEventRecord(cuda->fence, cuda->streams[earlier]), "queueing"))
        succeeded(engine, cudaStreamWaitEvent(cuda->streams[later], cuda->fence), "queueing");
}

/* A block holds as many teams as fit: x counts a team's threads, and y the teams. */
void launch(sk_engine *engine, const sk_kernel *kernel, sk_launch shape, const void *args) {
    if (shape.items == 0)
        return;
    const uint32_t team = SK_MAX(shape.team, 1);
    uint32_t scratch = (uint32_t)shape.scratch;
    if (team == 1 && scratch)
        scratch |= 4; /* an odd number of words puts neighbouring threads in different banks */
    uint32_t teams =
        team > SK_WARP ? 1 : (kernel->is_brisk ? SK_BRISK_THREADS : SK_BLOCK_THREADS) / team;
    /* Threads of a warp that go their own ways take turns, so a few long items get a warp each. */
    const uint64_t warps = (uint64_t)own(engine)->processors * 32;
    if (team == 1 && shape.cost >= long_item)
        teams = (uint32_t)SK_MIN(SK_DIVIDE_UP(shape.items, warps), teams);
    while (teams > 1 && (size_t)teams * scratch > plain_shared_bytes)
        teams /= 2;
    const size_t shared = (size_t)teams * scratch;
    if (shared > engine->scratch_limit && engine->status == SK_OK)
        engine->status = SK_FAIL(&engine->error, SK_BAD_INPUT,
                                 "a kernel needs %zu bytes of shared memory, and %s has %zu; make "
                                 "the genome smaller, or set backend to cpu",
                                 shared, engine->name, engine->scratch_limit);
    if (shared > plain_shared_bytes)
        (void)ATTEMPT(engine,
                      cudaFuncSetAttribute(
                          *kernel->cuda, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)shared),
                      "reserving shared memory");

    (void)ATTEMPT(engine,
                  sk_cuda_launch(&own(engine)->queue, *kernel->cuda,
                                 (uint32_t)SK_DIVIDE_UP(shape.items, teams), dim3(team, teams),
                                 args, scratch),
                  "launching a kernel");
}

sk_sort_key *sort(sk_engine *engine, const sk_sorting *sorting) {
    if (engine->status != SK_OK)
        return sorting->keys;
    sk_sort_key *keys = sk_cuda_sort(&own(engine)->queue, sorting);
    succeeded(engine, cudaGetLastError(), "sorting");
    return keys;
}

void mark(sk_engine *engine, sk_stream stream, uint32_t number) {
    cuda_engine *cuda = own(engine);
    if (engine->status != SK_OK)
        return;
    cuda_mark *point = &cuda->marks[number];
    point->stamped = stream == SK_COMPUTE;
    take_stamp(engine);
    if (point->stamped)
        cuda->queue.stamp = &point->stamp;
    else
        succeeded(engine, cudaEventRecord(point->event, cuda->streams[stream]), "queueing");
}

void reserve_marks(sk_engine *engine, uint32_t count) {
    cuda_engine *cuda = own(engine);
    cuda->marks = SK_PINNED_NEW(engine, cuda_mark, count);
    while (
        cuda->mark_count < count &&
        ATTEMPT(engine, cudaEventCreate(&cuda->marks[cuda->mark_count].event), "creating events"))
        cuda->mark_count++;
    /* An idle device reaches a stamp and an event at once, which ties its clock to the host's. The
     * first round wakes the stream. */
    for (int round = 0; round < 2; round++) {
        mark(engine, SK_COMPUTE, 0);
        take_stamp(engine);
        if (ATTEMPT(engine, cudaEventRecord(cuda->anchor, cuda->streams[SK_COMPUTE]), "timing"))
            succeeded(engine, cudaEventSynchronize(cuda->anchor), "timing");
    }
    cuda->first_time = cuda->anchor_time = sk_now();
    cuda->first_stamp = engine->status == SK_OK ? cuda->marks[0].stamp : 0;
}

bool reached(sk_engine *engine, uint32_t number) {
    if (engine->status != SK_OK)
        return false;
    take_stamp(engine);
    const cudaError_t code = cudaEventQuery(own(engine)->marks[number].event);
    return code != cudaErrorNotReady && succeeded(engine, code, "computing");
}

double time_of(sk_engine *engine, uint32_t number) {
    cuda_engine *cuda = own(engine);
    cuda_mark *point = &cuda->marks[number];
    if (point->stamped)
        return cuda->first_time + 1e-9 * (double)(int64_t)(point->stamp - cuda->first_stamp);
    float milliseconds = 0;
    (void)ATTEMPT(engine, cudaEventElapsedTime(&milliseconds, cuda->anchor, point->event),
                  "timing");
    const double time = cuda->anchor_time + 1e-3 * (double)milliseconds;
    /* Intervals come as float32, which loses microseconds after a few seconds. So the anchor moves
     * up: it trades places with this mark, which has now been read. */
    if (milliseconds > 4000) {
        const cudaEvent_t old = cuda->anchor;
        cuda->anchor = point->event;
        point->event = old;
        cuda->anchor_time = time;
    }
    return time;
}

sk_module *load(sk_engine *engine, const void *image) {
    sk_module *module = nullptr;
    (void)ATTEMPT(engine, sk_cuda_load(image, &module), "loading compiled programs");
    return module;
}

void unload(sk_engine *, sk_module *module) { sk_cuda_unload(module); }

void run(sk_engine *engine, const sk_module *module, uint32_t blocks, uint32_t threads,
         const void *args) {
    take_stamp(engine);
    (void)ATTEMPT(engine, sk_cuda_run(module, own(engine)->queue.stream, blocks, threads, args),
                  "launching compiled programs");
}

void close_engine(sk_engine *engine) {
    cuda_engine *cuda = own(engine);
    if (cuda->has_context)
        cudaDeviceSynchronize();
    for (uint32_t i = 0; i < cuda->mark_count; i++)
        cudaEventDestroy(cuda->marks[i].event);
    for (cudaEvent_t event : {cuda->fence, cuda->anchor})
        if (event)
            cudaEventDestroy(event);
    for (cudaStream_t stream : cuda->streams)
        if (stream)
            cudaStreamDestroy(stream);
    while (allocation *entry = cuda->allocations) {
        cuda->allocations = entry->next;
        if (entry->where == SK_PINNED_MEMORY)
            cudaFreeHost(entry->memory);
        else
            cudaFree(entry->memory);
        free(entry);
    }
    if (cuda->mapped)
        cudaHostUnregister(cuda->mapped);
    if (cuda->has_context)
        SK_DRIVER(cuCtxSetCurrent)(cuda->callers);
    free(cuda);
}

const sk_engine_calls calls = {allocate,      share,  copy,    order,   launch, sort,
                               reserve_marks, mark,   reached, time_of, finish, close_engine,
                               load,          unload, run,     map};

/* The runtime works in the thread's current context. cudaSetDevice() would make the same one
 * current, but to undo that would start a context on the caller's device, even if it had none. */
cudaError_t enter_context(cuda_engine *cuda, int device) {
    const auto current = SK_DRIVER(cuCtxGetCurrent);
    if (!current)
        return cudaErrorSharedObjectSymbolNotFound;
    CUdevice handle;
    CUcontext primary = nullptr;
    CUresult result = current(&cuda->callers);
    if (result == CUDA_SUCCESS)
        result = SK_DRIVER(cuDeviceGet)(&handle, device);
    if (result == CUDA_SUCCESS)
        result = SK_DRIVER(cuDevicePrimaryCtxRetain)(&primary, handle);
    if (result == CUDA_SUCCESS)
        result = SK_DRIVER(cuCtxSetCurrent)(primary);
    cuda->has_context = result == CUDA_SUCCESS;
    return static_cast<cudaError_t>(result);
}

void start(cuda_engine *cuda, int device) {
    sk_engine *engine = &cuda->engine;
    cudaDeviceProp properties;
    cudaFuncAttributes code;
    size_t free_bytes, total_bytes;
    snprintf(engine->name, sizeof engine->name, "GPU %d", device);
    if (!ATTEMPT(engine, cudaGetDeviceProperties(&properties, device), "starting") ||
        !ATTEMPT(engine, enter_context(cuda, device), "starting") ||
        !ATTEMPT(engine, sk_cuda_sort_probe(&code), "loading kernels") ||
        !ATTEMPT(engine, cudaMemGetInfo(&free_bytes, &total_bytes), "starting"))
        return;
    snprintf(engine->name, sizeof engine->name, "GPU %d (%.64s)", device, properties.name);
    sk_cuda_identify(device, engine->identity);
    engine->architecture = 10 * properties.major + properties.minor;
    engine->free_bytes = free_bytes;
    engine->scratch_limit = properties.sharedMemPerBlockOptin;
    for (cudaStream_t &stream : cuda->streams)
        (void)ATTEMPT(engine, cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking),
                      "starting");
    cuda->queue = {cuda->streams[SK_COMPUTE], code.ptxVersion >= 90, nullptr};
    engine->device = device;
    engine->stream = cuda->streams[SK_COMPUTE];
    cuda->processors = properties.multiProcessorCount;
    (void)ATTEMPT(engine, cudaEventCreateWithFlags(&cuda->fence, cudaEventDisableTiming),
                  "starting");
    (void)ATTEMPT(engine, cudaEventCreate(&cuda->anchor), "starting");
}

} // namespace

sk_status sk_cuda_devices(int *count, sk_error *err) {
    int driver = 0;
    *count = 0;
    /* Otherwise each kernel is loaded in the middle of the first generation. */
    setenv("CUDA_MODULE_LOADING", "EAGER", 0);
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
        return SK_FAIL(err, SK_BAD_INPUT, "no NVIDIA driver is installed");
    const cudaError_t code = cudaGetDeviceCount(count);
    if (code != cudaSuccess || *count == 0)
        return SK_FAIL(err, SK_BAD_INPUT, "%s",
                       cudaGetErrorString(code == cudaSuccess ? cudaErrorNoDevice : code));
    return SK_OK;
}

/* The UUID in the runtime's properties may be the whole card's, for all its slices. */
void sk_cuda_identify(int device, char *identity) {
    const auto get_uuid = SK_DRIVER(cuDeviceGetUuid_v2);
    CUdevice handle;
    CUuuid uuid = {};
    if (get_uuid && SK_DRIVER(cuDeviceGet)(&handle, device) == CUDA_SUCCESS)
        get_uuid(&uuid, handle);
    for (size_t i = 0; i < sizeof uuid.bytes; i++)
        snprintf(identity + 2 * i, 3, "%02x", (unsigned char)uuid.bytes[i]);
}

sk_status sk_cuda_open(int device, sk_engine **engine, sk_error *err) {
    cuda_engine *cuda = static_cast<cuda_engine *>(calloc(1, sizeof(cuda_engine)));
    if (!cuda)
        return SK_NO_MEMORY(err);
    cuda->engine.calls = &calls;
    cuda->engine.is_gpu = true;
    start(cuda, device);
    const sk_status status = sk_engine_status(&cuda->engine, err);
    if (status == SK_OK)
        *engine = &cuda->engine;
    else
        close_engine(&cuda->engine);
    return status;
}
