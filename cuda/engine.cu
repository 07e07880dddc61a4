#include "cuda/engine.h"

#include "base/timeline.h"
#include "cuda/driver.cuh"
#include "cuda/module.cuh"
#include "cuda/sort.cuh"

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

namespace {

constexpr uint64_t long_item = 300; /* the sk_launch.cost from which an item counts as long */
constexpr size_t plain_shared_bytes = 48 << 10; /* a kernel must ask for more than this */
constexpr size_t shared_by_teams = 24 << 10;    /* the most for a block of several teams */

struct allocation {
    allocation *next;
    void *memory;
    sk_memory where;
};

/* A mark on SK_COMPUTE is a timestamp that the next kernel writes. On another stream it is a CUDA
 * event. */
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

cuda_engine *cuda_of(sk_engine *engine) { return reinterpret_cast<cuda_engine *>(engine); }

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

/* Launches an empty kernel to write the last mark's timestamp, when no other kernel follows it. */
void take_stamp(sk_engine *engine) {
    const uint32_t nothing = 0;
    if (cuda_of(engine)->queue.stamp)
        (void)ATTEMPT(
            engine,
            sk_cuda_launch(&cuda_of(engine)->queue, (const void *)only_stamp, 1, 1, &nothing),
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
    entry->next = cuda_of(engine)->allocations;
    entry->where = where;
    cuda_of(engine)->allocations = entry;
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
    (void)ATTEMPT(
        engine,
        cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cuda_of(engine)->streams[stream]),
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
        cuda_of(engine)->mapped = memory;
        succeeded(engine, cudaHostGetDevicePointer(&device, memory, 0), "mapping the table");
    }
    return device;
}

void order(sk_engine *engine, sk_stream later, sk_stream earlier) {
    cuda_engine *cuda = cuda_of(engine);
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
    /* Threads of a warp that diverge run one after another. So when long items are few, each gets a
     * warp to itself. */
    const uint64_t warps = (uint64_t)cuda_of(engine)->processors * 32;
    if (team == 1 && shape.cost >= long_item)
        teams = (uint32_t)SK_MIN(SK_DIVIDE_UP(shape.items, warps), teams);
    /* A block keeps all its shared memory until its slowest team is done. */
    while (teams > 1 && (size_t)teams * scratch > shared_by_teams)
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
                  sk_cuda_launch(&cuda_of(engine)->queue, *kernel->cuda,
                                 (uint32_t)SK_DIVIDE_UP(shape.items, teams), dim3(team, teams),
                                 args, scratch),
                  "launching a kernel");
}

sk_sort_key *sort(sk_engine *engine, const sk_sorting *sorting) {
    if (engine->status != SK_OK)
        return sorting->keys;
    sk_sort_key *keys = sk_cuda_sort(&cuda_of(engine)->queue, sorting);
    succeeded(engine, cudaGetLastError(), "sorting");
    return keys;
}

void mark(sk_engine *engine, sk_stream stream, uint32_t number) {
    cuda_engine *cuda = cuda_of(engine);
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
    cuda_engine *cuda = cuda_of(engine);
    cuda->marks = SK_PINNED_NEW(engine, cuda_mark, count);
    while (
        cuda->mark_count < count &&
        ATTEMPT(engine, cudaEventCreate(&cuda->marks[cuda->mark_count].event), "creating events"))
        cuda->mark_count++;
    /* An idle device reaches a timestamp and an event at once, which relates its clock to the
     * host's. The first round only wakes the stream. */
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
    const cudaError_t code = cudaEventQuery(cuda_of(engine)->marks[number].event);
    return code != cudaErrorNotReady && succeeded(engine, code, "computing");
}

double time_of(sk_engine *engine, uint32_t number) {
    cuda_engine *cuda = cuda_of(engine);
    cuda_mark *point = &cuda->marks[number];
    if (point->stamped)
        return cuda->first_time + 1e-9 * (double)(int64_t)(point->stamp - cuda->first_stamp);
    float milliseconds = 0;
    (void)ATTEMPT(engine, cudaEventElapsedTime(&milliseconds, cuda->anchor, point->event),
                  "timing");
    const double time = cuda->anchor_time + 1e-3 * (double)milliseconds;
    /* CUDA gives the time between events as float32, which loses microseconds after a few seconds.
     * So this mark's event, which has now been read, becomes the new anchor. */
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
    (void)ATTEMPT(engine, sk_cuda_run(module, cuda_of(engine)->queue.stream, blocks, threads, args),
                  "launching compiled programs");
}

void close_engine(sk_engine *engine) {
    cuda_engine *cuda = cuda_of(engine);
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

/* Makes the device's primary context current. cudaSetDevice() would do so too, but undoing that
 * would create a context on the caller's device, even if it had none. */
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

/* This asks the driver, since the runtime may give the whole card's UUID for each of its MIG
 * slices. */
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
