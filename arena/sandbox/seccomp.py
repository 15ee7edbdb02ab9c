"""The system calls that a bot may make. Any other fails as if the kernel did not have it."""

import errno
import tempfile
from functools import cache
from importlib import import_module

from arena.sandbox.errors import NoSandbox

ALLOWED = """
    brk madvise mprotect mremap msync munmap membarrier
    access chdir close close_range dup dup2 dup3 faccessat faccessat2 fadvise64 fallocate fchdir
    fdatasync fstat fstatfs fsync ftruncate getcwd getdents64 link linkat lseek lstat mkdir
    mkdirat newfstatat open openat pread64 preadv pwrite64 pwritev read readlink readlinkat readv
    rename renameat renameat2 rmdir stat statfs statx symlink symlinkat truncate umask unlink
    unlinkat utimensat write writev
    epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_wait eventfd2 pipe pipe2 poll ppoll
    pselect6 select
    accept accept4 bind connect getpeername getsockname getsockopt listen recvfrom recvmsg sendmsg
    sendto setsockopt shutdown
    alarm getitimer kill pause restart_syscall rt_sigaction rt_sigpending rt_sigprocmask
    rt_sigreturn rt_sigsuspend rt_sigtimedwait setitimer sigaltstack tgkill
    clock_getres clock_gettime clock_nanosleep gettimeofday nanosleep time times
    futex rseq sched_getaffinity sched_yield set_robust_list set_tid_address
    getcpu getegid geteuid getgid getgroups getpgrp getpid getppid getrandom getrlimit getrusage
    gettid getuid sysinfo uname wait4
"""
# They succeed and do nothing. Under a root host the bot would own the /dev/null that it shares,
# and a lock on a shared library would be a way to signal to another bot.
IGNORED = "chmod chown fchmod fchmodat fchown fchownat lchown flock flistxattr listxattr llistxattr"
FATAL = "execve execveat fork vfork"

CLONE_THREAD = 0x10000
MAP_SHARED, MAP_ANONYMOUS = 0x01, 0x20
UNIX, INET, INET6 = 1, 2, 10
STREAM, DATAGRAM, TCP, UDP = 1, 2, 6, 17
F_GETLK, F_SETLK, F_SETLKW, F_DUPFD_CLOEXEC = 5, 6, 7, 1030
TCGETS, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX = 0x5401, 0x541B, 0x5421, 0x5450, 0x5451


@cache
def seccomp_filter() -> bytes:
    """The compiled filter, which the harness loads."""
    try:
        seccomp = import_module("pyseccomp")  # only on Linux, and it needs the system's library
    except (ImportError, RuntimeError, OSError) as error:
        raise NoSandbox(f"The sandbox needs libseccomp: {error}") from error
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.KILL_PROCESS)

    def add(action: int, names: str, *conditions: object) -> None:
        for name in names.split():
            # A negative number is a call that this architecture does not have.
            if (number := seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)) >= 0:
                rules.add_rule(action, number, *conditions)

    def equals(argument: int, value: int, mask: int = 0xFFFFFFFF) -> object:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    allow = seccomp.ALLOW
    add(allow, ALLOWED)
    add(seccomp.ERRNO(0), IGNORED)
    add(seccomp.KILL_PROCESS, FATAL)
    # Threads, not processes. clone3 hides its flags, so it fails and the C library uses clone.
    add(allow, "clone", equals(0, CLONE_THREAD, CLONE_THREAD))
    add(seccomp.KILL_PROCESS, "clone", equals(0, 0, CLONE_THREAD))
    # Shared anonymous memory outlives its mapping, and so would hide from the memory cap.
    add(allow, "mmap", equals(3, 0, MAP_SHARED))
    add(allow, "mmap", equals(3, 0, MAP_ANONYMOUS))
    add(allow, "socket socketpair", equals(0, UNIX))
    for family in (INET, INET6):
        for kind, protocol in ((STREAM, 0), (STREAM, TCP), (DATAGRAM, 0), (DATAGRAM, UDP)):
            add(allow, "socket", equals(0, family), equals(1, kind, 0xF), equals(2, protocol))
    for request in (TCGETS, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX):
        add(allow, "ioctl", equals(1, request))
    # A death by SIGKILL counts as our fault, so the bot must be unable to cause or mimic one:
    # no exit status from 128 up, no new CPU limit, and no choice of signal through fcntl.
    add(allow, "exit exit_group", equals(0, 0, 0x80))
    add(allow, "prlimit64", seccomp.Arg(2, seccomp.EQ, 0))
    for operation in (*range(F_GETLK + 1), F_DUPFD_CLOEXEC):
        add(allow, "fcntl", equals(1, operation))
    for operation in (F_SETLK, F_SETLKW):
        add(seccomp.ERRNO(0), "fcntl", equals(1, operation))

    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
