/* output.c: see output.h. The data go to a new file in the target's folder, which is then renamed over the target.
 * Where the system allows, that file has no name until it is complete, so even a killed program leaves nothing. */
#define _GNU_SOURCE /* NOLINT: for O_TMPFILE */
#include "io/output.h"
#include "io/input.h"
#include "io/number.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER = 1 << 16, MOST_LINKS = 40, MOST_NAMES = 1000, NEW_FILE_MODE = 0666, PERMISSIONS = 0777 };

static plu_status refuse(const plu_output *output) { return plu_fail_errno(output->context, output->path, "write"); }

static plu_status refuse_as(const plu_output *output, int error) {
    errno = error;
    return refuse(output);
}

/* The path of `name` in the folder that holds `path`. `to` may be `path`. */
static bool beside(char to[PATH_MAX], const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    size_t folder = slash && name[0] != '/' ? (size_t)(slash - path) + 1 : 0;
    if (folder + strlen(name) >= PATH_MAX) return false;
    memmove(to, path, folder);
    memcpy(to + folder, name, strlen(name) + 1);
    return true;
}

static bool names_descriptor(const char *path) {
    return strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 || strncmp(path, "/proc/", strlen("/proc/")) == 0;
}

/* A link stays a link, and the file it leads to is replaced. */
static plu_status find_target(plu_output *output) {
    char link[PATH_MAX];
    if (!beside(output->target, "", output->path)) return refuse_as(output, ENAMETOOLONG);
    for (int k = 0; k < MOST_LINKS; k++) {
        ssize_t length = readlink(output->target, link, sizeof link - 1);
        if (length < 0 || names_descriptor(output->target)) return PLU_OK;
        link[length] = '\0';
        if (!beside(output->target, output->target, link)) return refuse_as(output, ENAMETOOLONG);
    }
    return refuse_as(output, ELOOP);
}

/* Standard output is shared, not opened again, so that what the program prints next does not overwrite this. */
static plu_status open_in_place(plu_output *output, const struct stat *file) {
    output->target[0] = '\0';
    for (int standard = STDOUT_FILENO; standard <= STDERR_FILENO && output->descriptor < 0; standard++) {
        struct stat other;
        if (fstat(standard, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino)
            output->descriptor = fcntl(standard, F_DUPFD_CLOEXEC, 0);
    }
    if (output->descriptor < 0) output->descriptor = open(output->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    return output->descriptor < 0 ? refuse(output) : PLU_OK;
}

/* Gives the open file a name that is not taken, or creates a file with one. */
static plu_status name_temporary(plu_output *output) {
    char name[64], self[64];
    (void)snprintf(self, sizeof self, "/proc/self/fd/%d", output->descriptor);
    for (int k = 0; k < MOST_NAMES; k++) {
        (void)snprintf(name, sizeof name, ".panellu-%ld-%d.tmp", (long)getpid(), k);
        if (!beside(output->temporary, output->target, name)) return refuse_as(output, ENAMETOOLONG);
        if (output->descriptor >= 0) {
            if (linkat(AT_FDCWD, self, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0) return PLU_OK;
        } else {
            output->descriptor = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
            if (output->descriptor >= 0) return PLU_OK;
        }
        output->temporary[0] = '\0';
        if (errno != EEXIST) break;
    }
    return refuse(output);
}

static plu_status open_temporary(plu_output *output) {
#ifdef O_TMPFILE
    char folder[PATH_MAX];
    if (beside(folder, output->target, ".") && access("/proc/self/fd", X_OK) == 0)
        output->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
#endif
    return output->descriptor < 0 ? name_temporary(output) : PLU_OK;
}

static plu_status open_file(plu_output *output) {
    struct stat old;
    PLU_CHECK(find_target(output));
    if (stat(output->path, &old) != 0)
        return errno == ENOENT && *output->path ? open_temporary(output) : refuse(output);
    if (!S_ISREG(old.st_mode) || names_descriptor(output->target)) return open_in_place(output, &old);
    if (access(output->target, W_OK) != 0) return refuse(output);
    PLU_CHECK(open_temporary(output));
    (void)fchmod(output->descriptor, old.st_mode & PERMISSIONS);
    return PLU_OK;
}

/* zlib closes its descriptor, and the file's own is still needed then. */
static plu_status start_gzip(plu_output *output) {
    const int copy = fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) return refuse(output);
    output->gzip = gzdopen(copy, "w3");
    if (output->gzip) return PLU_OK;
    (void)close(copy);
    return plu_fail(output->context, PLU_ERR_NOMEM, "out of host memory");
}

static plu_status check_gzip(const plu_output *output, int error) {
    if (error == Z_MEM_ERROR) return plu_fail(output->context, PLU_ERR_NOMEM, "out of host memory");
    return error == Z_OK ? PLU_OK : refuse(output);
}

plu_status plu_output_open(plu_context *context, const char *path, plu_output *output) {
    plu_status status = PLU_OK;
    size_t length = strlen(path);
    *output = (plu_output){context, path, .descriptor = -1};
    PLU_TRY(PLU_NEW(context, &output->buffer, BUFFER));
    PLU_TRY(open_file(output));
    if (length > 3 && strcasecmp(path + length - 3, ".gz") == 0) PLU_TRY(start_gzip(output));
done:
    if (status != PLU_OK) (void)plu_output_finish(output, status);
    return status;
}

static plu_status write_all(const plu_output *output, const char *bytes, size_t count) {
    while (count > 0) {
        ssize_t written = write(output->descriptor, bytes, count);
        if (written < 0 && errno != EINTR) return refuse(output);
        if (written > 0) {
            bytes += written;
            count -= (size_t)written;
        }
    }
    return PLU_OK;
}

static plu_status flush(plu_output *output) {
    const size_t count = output->filled;
    int error = Z_OK;
    output->filled = 0;
    if (!output->gzip) return write_all(output, output->buffer, count);
    if (gzfwrite(output->buffer, 1, count, output->gzip) < count) (void)gzerror(output->gzip, &error);
    return check_gzip(output, error);
}

static int close_gzip(plu_output *output) {
    const int error = output->gzip ? gzclose(output->gzip) : Z_OK;
    output->gzip = NULL;
    return error;
}

void plu_output_write(plu_output *output, const char *bytes, size_t count) {
    while (count > 0 && output->status == PLU_OK) {
        size_t part = PLU_MIN(count, BUFFER - output->filled);
        memcpy(output->buffer + output->filled, bytes, part);
        output->filled += part;
        bytes += part;
        count -= part;
        if (output->filled == BUFFER) output->status = flush(output);
    }
}

void plu_output_text(plu_output *output, const char *text) { plu_output_write(output, text, strlen(text)); }

void plu_output_integer(plu_output *output, int64_t value, char then) {
    char text[PLU_NUMBER_MAX];
    int length = plu_format_integer(text, value);
    text[length] = then;
    plu_output_write(output, text, (size_t)length + 1);
}

void plu_output_real(plu_output *output, double value, char then) {
    char text[PLU_NUMBER_MAX];
    int length = plu_format_real(text, value);
    text[length] = then;
    plu_output_write(output, text, (size_t)length + 1);
}

/* Some file systems report a full disk only when the data are synchronized or the file is closed. */
static plu_status commit(plu_output *output) {
    bool replace = output->target[0] != '\0';
    PLU_CHECK(output->status);
    PLU_CHECK(flush(output));
    PLU_CHECK(check_gzip(output, close_gzip(output)));
    if (replace && fsync(output->descriptor) != 0 && errno != EINVAL) return refuse(output);
    if (replace && output->temporary[0] == '\0') PLU_CHECK(name_temporary(output));
    int closed = close(output->descriptor);
    output->descriptor = -1;
    if (closed != 0 || (replace && rename(output->temporary, output->target) != 0)) return refuse(output);
    return PLU_OK;
}

plu_status plu_output_finish(plu_output *output, plu_status status) {
    if (status == PLU_OK) status = commit(output);
    if (output->descriptor >= 0) (void)close(output->descriptor);
    if (status != PLU_OK && output->temporary[0] != '\0') (void)unlink(output->temporary);
    (void)close_gzip(output);
    plu_free(output->context, output->buffer);
    output->descriptor = -1;
    output->buffer = NULL;
    return status;
}
