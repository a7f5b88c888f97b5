/* native.c: the module panellu._native, for what ctypes does badly.
 * Invariant: only the main thread, on which Python runs its signal handlers, touches `caught`. */
#include <Python.h>

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const double SECONDS_BETWEEN_CHECKS = 0.1;

static struct { PyObject *type, *value, *traceback; } caught;

static int is_due(void) {
    static _Thread_local double due;
    struct timespec clock;
    (void)clock_gettime(CLOCK_MONOTONIC_COARSE, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (now < due) return 0;
    due = now + SECONDS_BETWEEN_CHECKS;
    return 1;
}

/* A plu_progress by which a signal handler cancels a call. One in Python would take the GIL at every report, and ctypes
 * would swallow its exception. */
static int check_signals(void *user, const char *phase, double share) {
    (void)user;
    (void)phase;
    (void)share;
    if (!is_due() || syscall(SYS_gettid) != getpid()) return 0;
    PyGILState_STATE state = PyGILState_Ensure();
    if (!caught.type && PyErr_CheckSignals() < 0) PyErr_Fetch(&caught.type, &caught.value, &caught.traceback);
    PyGILState_Release(state);
    return caught.type != NULL;
}

static PyObject *callback(PyObject *module, PyObject *nothing) {
    (void)module;
    (void)nothing;
    return PyLong_FromSize_t((size_t)check_signals);
}

static PyObject *reraise(PyObject *module, PyObject *nothing) {
    (void)module;
    (void)nothing;
    if (!caught.type) Py_RETURN_NONE;
    PyErr_Restore(caught.type, caught.value, caught.traceback);
    caught.type = NULL;
    return NULL;
}

/* The start of NumPy's PyArrayInterface. */
typedef struct {
    int two, dimensions;
    char kind;
    int item_size, flags;
    Py_intptr_t *shape, *strides;
    void *data;
} array_interface;

/* As array.ctypes.data, which takes as long as a small solve. */
static PyObject *address(PyObject *module, PyObject *array) {
    (void)module;
    PyObject *capsule = PyObject_GetAttrString(array, "__array_struct__");
    if (!capsule) return NULL;
    const array_interface *interface = PyCapsule_GetPointer(capsule, NULL);
    PyObject *result = interface ? PyLong_FromVoidPtr(interface->data) : NULL;
    Py_DECREF(capsule);
    return result;
}

PyMODINIT_FUNC PyInit__native(void) {
    static PyMethodDef functions[] = {{"callback", callback, METH_NOARGS, "The address of the progress callback."},
                                      {"reraise", reraise, METH_NOARGS, "Raises the exception that cancelled a call."},
                                      {"address", address, METH_O, "The address of a NumPy array's first entry."},
                                      {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "panellu._native", .m_methods = functions};
    return PyModuleDef_Init(&module);
}
