/* memory.c: see memory.h. The figures are Linux's. Cached files count as free, since they give way. */
#include "base/memory.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
    const char *controller; /* as /proc/self/cgroup introduces the group */
    const char *mount, *limit, *usage, *active_cache, *inactive_cache;
} hierarchy;

static const hierarchy hierarchies[] = {
    {"::", "/sys/fs/cgroup", "memory.max", "memory.current", "active_file ", "inactive_file "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file ",
     "total_inactive_file "}};

bool plu_is_granted(size_t bytes) {
    void *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return block != MAP_FAILED && munmap(block, bytes) == 0;
}

/* The number after `key` on the first line that begins with it. NaN if there is none, which fmin passes over. */
static double read_number(const char *folder, const char *name, const char *key) {
    char path[PATH_MAX], line[128];
    double number = (double)NAN;
    FILE *file = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
    if (!file) return number;
    while (isnan(number) && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0) continue;
        char *digits = line + strlen(key), *end = NULL;
        unsigned long long value = strtoull(digits, &end, 10);
        if (end > digits) number = (double)value;
    }
    (void)fclose(file);
    return number;
}

static double left_in_machine(void) {
    double kilobytes = read_number("/proc", "meminfo", "MemAvailable:") + read_number("/proc", "meminfo", "SwapFree:");
    return 1024 * fmin(kilobytes, read_number("/proc", "meminfo", "MemTotal:"));
}

/* Every group above binds too. A container may see its own group at the mount, and none of the path below it. */
static double left_in_group(const hierarchy *h, const char *group) {
    char folder[PATH_MAX];
    double least = HUGE_VAL;
    (void)snprintf(folder, sizeof folder, "%s%s", h->mount, group);
    for (; strlen(folder) >= strlen(h->mount); *strrchr(folder, '/') = '\0') {
        double limit = read_number(folder, h->limit, "");
        if (!(limit < 0x1p62)) continue; /* there is none */
        double cache =
            read_number(folder, "memory.stat", h->active_cache) + read_number(folder, "memory.stat", h->inactive_cache);
        least = fmin(least, limit - fmax(read_number(folder, h->usage, "") - fmax(cache, 0), 0));
    }
    return least;
}

double plu_available_bytes(void) {
    char line[1024];
    double least = fmin(left_in_machine(), HUGE_VAL);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    while (groups && fgets(line, sizeof line, groups)) {
        line[strcspn(line, "\n")] = '\0';
        const char *controller = line + strspn(line, "0123456789");
        for (const hierarchy *h = hierarchies; h < hierarchies + sizeof hierarchies / sizeof *hierarchies; h++)
            if (strncmp(controller, h->controller, strlen(h->controller)) == 0)
                least = fmin(least, left_in_group(h, controller + strlen(h->controller)));
    }
    if (groups) (void)fclose(groups);
    return fmax(least, 0);
}
