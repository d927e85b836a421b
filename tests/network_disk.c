// Preloaded by `network_disk.rs`, to make a local folder answer as a network file system can.

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// Whether the open file has bytes to write, and a path that ends as the variable says.
static int is_named(int fd, const char *variable) {
    const char *ending = getenv(variable);
    char link[32], path[4096] = "";
    struct stat found;
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, path, sizeof path - 1);
    return ending && length >= (ssize_t)strlen(ending) &&
           !strcmp(path + length - strlen(ending), ending) && !fstat(fd, &found) &&
           found.st_size > 0 && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

// The last byte of a file of OVER_QUOTA is lost, and only this call says so.
int close(int fd) {
    int is_lost = is_named(fd, "OVER_QUOTA") && !ftruncate(fd, lseek(fd, 0, SEEK_END) - 1);
    int closed = syscall(SYS_close, fd);
    return is_lost ? (errno = EDQUOT, -1) : closed;
}

// No folder can be synced, nor a file of UNSYNCED that has outgrown a page.
int fsync(int fd) {
    struct stat found;
    if (!fstat(fd, &found) && S_ISDIR(found.st_mode)) return errno = EINVAL, -1;
    if (is_named(fd, "UNSYNCED") && found.st_size > 4096) return errno = EDQUOT, -1;
    return syscall(SYS_fsync, fd);
}

int fdatasync(int fd) { return fsync(fd); }
