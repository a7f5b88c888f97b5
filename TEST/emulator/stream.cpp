/* stream.cpp: the order of work: streams, events and graphs.
 * Work runs as late as CUDA allows: only when the host waits, and then only what the wait depends on. A missing event
 * or synchronization therefore gives a wrong result here, where a device might get away with it. */
#include "runtime.h"

#include <algorithm>
#include <memory>
#include <thread>
#include <vector>

namespace emulator {
namespace {

struct Task;
using Tasks = std::vector<std::shared_ptr<Task>>;
using Actions = std::vector<Action>;

struct Task {
    Action action;
    Tasks after;
    bool taken;
};

struct Capture {
    cudaStream_t origin;
    cudaStreamCaptureMode mode;
    std::thread::id thread;
    bool spoiled, ended;
};

} // namespace
} // namespace emulator

using namespace emulator;

/* A point in a stream: the tasks that all later ones must follow. */
struct CUevent_st {
    Tasks tail;
    std::shared_ptr<Capture> capture;
};
struct CUstream_st : CUevent_st {
    bool blocking = true;
    Tasks before_capture;
};
struct CUgraph_st {
    std::shared_ptr<const Actions> actions;
};
struct CUgraphExec_st : CUgraph_st {};

namespace emulator {
namespace {

/* Never destroyed: a long chain of tasks that did not run would unwind recursively. */
CUstream_st &legacy = *new CUstream_st;
std::vector<cudaStream_t> &streams = *new std::vector<cudaStream_t>{&legacy};
/* What destroyed streams left to do. */
CUstream_st &orphans = *new CUstream_st;

CUstream_st &resolve(cudaStream_t stream) {
    if (!stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread) return legacy;
    if (std::find(streams.begin(), streams.end(), stream) == streams.end()) fail("%p is not a stream", (void *)stream);
    return *stream;
}

void merge(Tasks &into, const Tasks &from) {
    for (const auto &task : from)
        if (!task->taken && std::find(into.begin(), into.end(), task) == into.end()) into.push_back(task);
}

/* Takes the actions of `tail` and of all that it follows, in an order in which they may run. */
Actions take(const Tasks &tail) {
    Actions actions;
    Tasks path = {std::make_shared<Task>(Task{nullptr, tail, false})};
    while (!path.empty()) {
        Task &task = *path.back();
        if (!task.after.empty()) {
            const auto next = options().reverse ? task.after.end() - 1 : task.after.begin();
            if (!(*next)->taken) path.push_back(*next);
            task.after.erase(next);
            continue;
        }
        if (task.action) actions.push_back(std::move(task.action));
        task.taken = true;
        path.pop_back();
    }
    return actions;
}

void finish(const Tasks &tail) {
    const Actions actions = take(tail);
    if (actions.empty()) return;
    open_memory(true);
    for (const Action &action : actions) action();
    open_memory(false);
}

cudaError_t spoil(Capture &capture, cudaError_t error) {
    capture.spoiled = true;
    return report(error);
}

/* Before each use of a stream: the default stream and the blocking ones wait for each other. */
cudaError_t enter(CUstream_st &stream) {
    if (stream.capture) return report(stream.capture->spoiled ? cudaErrorStreamCaptureInvalidated : cudaSuccess);
    if (&stream != &legacy) {
        if (stream.blocking) merge(stream.tail, legacy.tail);
        return cudaSuccess;
    }
    for (cudaStream_t other : streams) {
        if (other == &legacy || !other->blocking) continue;
        if (other->capture) return spoil(*other->capture, cudaErrorStreamCaptureImplicit);
        merge(legacy.tail, other->tail);
    }
    return cudaSuccess;
}

void join_capture(CUstream_st &stream, const std::shared_ptr<Capture> &capture) {
    stream.before_capture.swap(stream.tail);
    stream.capture = capture;
}

/* Returns whether the stream's captured work had been joined to the origin's. */
bool leave_capture(CUstream_st &stream) {
    const bool joined = take(stream.tail).empty();
    stream.tail = std::move(stream.before_capture);
    stream.before_capture.clear();
    stream.capture = nullptr;
    return joined;
}

template <class T>
cudaError_t create(T **handle, T value) {
    *handle = new T(std::move(value));
    count_resource(1);
    return cudaSuccess;
}

template <class T>
cudaError_t destroy(T *handle) {
    if (!handle) return report(cudaErrorInvalidResourceHandle);
    const Lock lock;
    delete handle;
    count_resource(-1);
    return cudaSuccess;
}

} // namespace

cudaError_t enqueue(cudaStream_t handle, Action action) {
    const Lock lock;
    CUstream_st &stream = resolve(handle);
    if (const cudaError_t error = enter(stream)) return error;
    stream.tail = {std::make_shared<Task>(Task{std::move(action), stream.tail, false})};
    if (options().eager && !stream.capture) finish(stream.tail);
    return cudaSuccess;
}

bool is_capturing(cudaStream_t stream) { return resolve(stream).capture != nullptr; }

cudaError_t unsafe_call() {
    const Lock lock;
    cudaError_t error = cudaSuccess;
    for (cudaStream_t stream : streams) {
        Capture *capture = stream->capture.get();
        if (!capture || capture->mode == cudaStreamCaptureModeRelaxed) continue;
        if (capture->mode == cudaStreamCaptureModeGlobal || capture->thread == std::this_thread::get_id())
            error = spoil(*capture, cudaErrorStreamCaptureUnsupported);
    }
    return error;
}

void finish_all_streams() {
    for (cudaStream_t stream : streams) merge(orphans.tail, stream->capture ? stream->before_capture : stream->tail);
    finish(orphans.tail);
    orphans.tail.clear();
}

} // namespace emulator

cudaError_t cudaDeviceSynchronize() {
    const Lock lock;
    for (cudaStream_t stream : streams)
        if (stream->capture) return spoil(*stream->capture, cudaErrorStreamCaptureUnsupported);
    finish_all_streams();
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) { return cudaStreamCreateWithPriority(stream, 0, 0); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int) {
    const Lock lock;
    create(stream, {});
    (*stream)->blocking = !(flags & cudaStreamNonBlocking);
    streams.push_back(*stream);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
    const Lock lock;
    CUstream_st &stream = resolve(handle);
    if (&stream == &legacy) return report(cudaErrorInvalidResourceHandle);
    if (stream.capture) fail("a stream was destroyed during its capture");
    merge(stream.blocking ? legacy.tail : orphans.tail, stream.tail);
    streams.erase(std::find(streams.begin(), streams.end(), handle));
    return destroy(handle);
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
    const Lock lock;
    CUstream_st &stream = resolve(handle);
    if (stream.capture) return spoil(*stream.capture, cudaErrorStreamCaptureUnsupported);
    if (const cudaError_t error = enter(stream)) return error;
    finish(stream.tail);
    stream.tail.clear();
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned) {
    const Lock lock;
    CUstream_st &stream = resolve(handle);
    if (!event) return report(cudaErrorInvalidResourceHandle);
    if (const cudaError_t error = enter(stream)) return error;
    if (event->capture && event->capture->ended) return report(cudaErrorCapturedEvent);
    if (event->capture && !stream.capture) {
        if (&stream == &legacy) return spoil(*event->capture, cudaErrorStreamCaptureImplicit);
        join_capture(stream, event->capture);
    }
    if (event->capture && event->capture != stream.capture) return spoil(*stream.capture, cudaErrorStreamCaptureMerge);
    if (stream.capture && !event->capture && !event->tail.empty())
        return spoil(*stream.capture, cudaErrorStreamCaptureIsolation);
    merge(stream.tail, event->tail);
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) { return create(event, {}); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned) { return create(event, {}); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
    const Lock lock;
    CUstream_st &stream = resolve(handle);
    if (!event) return report(cudaErrorInvalidResourceHandle);
    if (const cudaError_t error = enter(stream)) return error;
    *event = static_cast<const CUevent_st &>(stream);
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    const Lock lock;
    if (!event) return report(cudaErrorInvalidResourceHandle);
    if (event->capture) return spoil(*event->capture, cudaErrorCapturedEvent);
    finish(event->tail);
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
    const Lock lock;
    CUstream_st &stream = resolve(handle);
    if (&stream == &legacy) return report(cudaErrorStreamCaptureUnsupported);
    if (stream.capture) return report(cudaErrorIllegalState);
    join_capture(stream, std::make_shared<Capture>(Capture{handle, mode, std::this_thread::get_id(), false, false}));
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *graph) {
    const Lock lock;
    CUstream_st &stream = resolve(handle);
    const std::shared_ptr<Capture> capture = stream.capture;
    *graph = nullptr;
    if (!capture) return report(cudaErrorIllegalState);
    if (capture->origin != handle) return spoil(*capture, cudaErrorStreamCaptureUnmatched);

    const auto actions = std::make_shared<const Actions>(take(stream.tail));
    bool joined = true;
    for (cudaStream_t member : streams)
        if (member->capture == capture) joined &= leave_capture(*member);
    capture->ended = true;
    if (capture->spoiled) return report(cudaErrorStreamCaptureInvalidated);
    return joined ? create(graph, {actions}) : report(cudaErrorStreamCaptureUnjoined);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus *status) {
    const Lock lock;
    const Capture *capture = resolve(handle).capture.get();
    *status = cudaStreamCaptureStatusNone;
    if (capture) *status = capture->spoiled ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph, unsigned long long) {
    return graph ? create(exec, {*graph}) : report(cudaErrorInvalidValue);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph, unsigned long long flags) {
    return cudaGraphInstantiate(exec, graph, flags);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t) {
    return report(exec ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t handle) {
    const Lock lock;
    CUstream_st &stream = resolve(handle);
    if (!exec) return report(cudaErrorInvalidValue);
    if (stream.capture) return spoil(*stream.capture, cudaErrorStreamCaptureUnsupported);
    return enqueue(handle, [actions = exec->actions] {
        for (const Action &action : *actions) action();
    });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) { return destroy(exec); }
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy(graph); }
