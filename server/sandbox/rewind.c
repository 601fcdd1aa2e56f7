/* Without system calls, a run can change only the process's writable memory and its registers. So
 * seccomp takes the calls away, and a signal's handler puts the rest back.
 *
 * This holds against a run that has taken the process over. It cannot block the signal or change
 * the handler, and the kernel enters the handler before the process can act on anything that the
 * server sends afterwards. Until the memory is back, the handler reads only what is read-only.
 *
 * Memory is of three sorts. What no run needs to write, such as the data of this program and of
 * its other libraries, is made read-only. The far ends of the heap and the stack are handed back to
 * the kernel, which costs little where they were not touched. The rest is copied from a snapshot.
 */
#include "server/sandbox/rewind.h"

#include "server/sandbox/maps.h"
#include "server/sandbox/plan.h"

#include <fenv.h>
#include <limits.h>
#include <link.h>
#include <malloc.h>
#include <poll.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
#include <asm/prctl.h>
#endif

enum {
    FAR_HEAP = 16 << 20, /* a run that needs more than these ends the process */
    FAR_STACK = 1 << 20,
    NEAR_STACK = 12 << 10,
    MOST_NEAR_HEAP = 1 << 20,
    HANDLER_STACK = 8 << 10, /* beside what the kernel puts there */
};

typedef uint64_t lanes __attribute__((vector_size(16), may_alias));

typedef struct {
    lanes parts[32];
} block;

/* Read-only by the time of the first run, as all of this program's data is. */
static struct {
    size_t earlier_objects; /* the program and its libraries, as against the game's */
    rj_maps copied;
    const char *snapshot;
    rj_span far[2], handler_stack;
    void *heap_room; /* holds the far heap, so that nothing else lies there, until the snapshot */
    uintptr_t thread;
    fenv_t arithmetic;
    jmp_buf start;
} saved;

static uintptr_t page_size(void)
{
    return (uintptr_t)getpagesize();
}

static char *page_below(const void *address)
{
    return (char *)address - (uintptr_t)address % page_size();
}

static rj_span pages_around(const void *start, size_t size)
{
    char *first = page_below(start);
    return (rj_span){first,
                     (size_t)(page_below((const char *)start + size + page_size() - 1) - first)};
}

/* ---- Rewinding ---- */

/* The register that finds a thread's own variables. 0 on a processor that is not known here. */
static uintptr_t thread_register(void)
{
    uintptr_t value = 0;
#if defined __x86_64__
    syscall(SYS_arch_prctl, ARCH_GET_FS, &value);
#elif defined __aarch64__
    __asm__ volatile("mrs %0, tpidr_el0" : "=r"(value));
#endif
    return value;
}

/* Neither this nor the next may use the C library's, which go by settings in writable memory. */
static bool differ(const block *left, const block *right)
{
    lanes bits = {0};
#pragma GCC unroll 32
    for (size_t i = 0; i < RJ_COUNT(left->parts); i++)
        bits |= left->parts[i] ^ right->parts[i];
    return bits[0] | bits[1];
}

/* Little differs. And pages of zeros that are only read are all one page, which stays in the cache.
 */
static void copy_changes(void *to, const void *from, size_t size)
{
    block *target = to;
    for (const block *source = from; size > 0; size -= sizeof *source, source++, target++)
        if (differ(target, source))
            for (size_t i = 0; i < RJ_COUNT(source->parts); i++)
                ((volatile block *)target)->parts[i] = source->parts[i];
}

static void rewind_process(int number)
{
    (void)number;
    const rj_span *spans = saved.copied.spans;
    for (size_t i = 0, at = 0; i < saved.copied.count; at += spans[i++].size)
        copy_changes(spans[i].start, saved.snapshot + at, spans[i].size);
    for (size_t i = 0; i < RJ_COUNT(saved.far); i++)
        if (madvise(saved.far[i].start, saved.far[i].size, MADV_DONTNEED) != 0)
            _exit(EXIT_FAILURE);
    if (thread_register() != saved.thread)
        _exit(EXIT_FAILURE);
    _longjmp(saved.start, 1);
}

/* ---- Getting ready ---- */

static int count_object(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)object, (void)size;
    ++*(size_t *)count;
    return 0;
}

void rj_rewind_prepare(void)
{
    dl_iterate_phdr(count_object, &saved.earlier_objects);
}

/* A game may well use these, though they were loaded before it. */
static bool is_runtime(const char *path)
{
    static const char *const names[] = {"/ld-", "/libc.", "/libm.", "/libstdc++.", "/libgcc_s."};
    const char *name = strrchr(path, '/');
    for (size_t i = 0; name && i < RJ_COUNT(names); i++)
        if (strncmp(name, names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

static int freeze_object(struct dl_phdr_info *object, size_t size, void *index)
{
    (void)size;
    if ((*(size_t *)index)++ >= saved.earlier_objects || is_runtime(object->dlpi_name))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[i];
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
        rj_span pages = pages_around((void *)(object->dlpi_addr + part->p_vaddr), part->p_memsz);
        if (part->p_type == PT_LOAD && (part->p_flags & PF_W) &&
            mprotect(pages.start, pages.size, PROT_READ) != 0)
            return -1;
    }
    return 0;
}

static bool protect_saved(int rights)
{
    rj_span pages = pages_around(&saved, sizeof saved);
    return mprotect(pages.start, pages.size, rights) == 0;
}

/* Has malloc take all that it will get, and keep it. Gives the far end. */
static rj_span grow_heap(size_t usual_bytes)
{
    const size_t near = usual_bytes < MOST_NEAR_HEAP ? usual_bytes : MOST_NEAR_HEAP;
    const size_t size = usual_bytes + FAR_HEAP;
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TOP_PAD, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    char *room = saved.heap_room = malloc(size);
    if (!room)
        return (rj_span){0};
    char *start = page_below(room + near + page_size());
    return (rj_span){start, (size_t)(page_below(room + size - page_size()) - start)};
}

/* Has the kernel extend the stack now, and never again. Gives the far end. */
__attribute__((noinline)) static rj_span grow_stack(void)
{
    volatile char room[FAR_STACK];
    room[0] = 0;
    char *end = page_below((char *)__builtin_frame_address(0) - NEAR_STACK);
    char *start = page_below((char *)__builtin_frame_address(0) - sizeof room + page_size());
    if (setrlimit(RLIMIT_STACK, &(struct rlimit){0, 0}) != 0)
        return (rj_span){0};
    return (rj_span){start, (size_t)(end - start)};
}

/* Any other handler could be made to run with the signal blocked. */
static bool set_handler(void)
{
    rj_span *stack = &saved.handler_stack;
    stack->size = pages_around(NULL, getauxval(AT_MINSIGSTKSZ) + HANDLER_STACK).size;
    char *guard =
        mmap(NULL, page_size() + stack->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (guard == MAP_FAILED)
        return false;
    stack->start = guard + page_size();
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    struct sigaction action = {.sa_handler = rewind_process, .sa_flags = SA_ONSTACK | SA_NODEFER};
    sigemptyset(&action.sa_mask);
    return mprotect(stack->start, stack->size, PROT_READ | PROT_WRITE) == 0 &&
           sigaltstack(&(stack_t){.ss_sp = stack->start, .ss_size = stack->size}, NULL) == 0 &&
           sigaction(RJ_REWIND_SIGNAL, &action, NULL) == 0 &&
           sigprocmask(SIG_SETMASK, &action.sa_mask, NULL) == 0;
}

static bool has_one_thread(void)
{
    struct stat info;
    return stat("/proc/self/task", &info) == 0 && info.st_nlink == 3; /* with . and .. */
}

static bool take_snapshot(void)
{
    rj_maps maps;
    size_t size = 0, index = 0;
    if (dl_iterate_phdr(freeze_object, &index) != 0 || !rj_maps_read(&maps) || maps.shared ||
        !rj_maps_cut(&maps, saved.handler_stack))
        return false;
    for (size_t i = 0; i < RJ_COUNT(saved.far); i++)
        if (!rj_maps_cut(&maps, saved.far[i]))
            return false;
    for (size_t i = 0; i < maps.count; i++)
        size += maps.spans[i].size;
    char *snapshot = size > RJ_MAX_REWOUND ? MAP_FAILED
                                           : mmap(NULL, size, PROT_READ | PROT_WRITE,
                                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (snapshot == MAP_FAILED || !protect_saved(PROT_READ | PROT_WRITE))
        return false;
    free(saved.heap_room);
    saved.copied = maps;
    saved.snapshot = snapshot;
    for (size_t i = 0, at = 0; i < maps.count; at += maps.spans[i++].size)
        copy_changes(snapshot + at, maps.spans[i].start, maps.spans[i].size);
    return protect_saved(PROT_READ) && mprotect(snapshot, size, PROT_READ) == 0;
}

/* All but the snapshot, which must be the last thing to change any memory that matters. */
static bool get_ready(int stream, size_t usual_bytes, rj_filter *filter)
{
    rj_error ignored;
    saved.thread = thread_register();
    if (!saved.thread || !has_one_thread() || !set_handler() || fegetenv(&saved.arithmetic) != 0)
        return false;
    saved.far[0] = grow_heap(usual_bytes);
    saved.far[1] = grow_stack();
    for (size_t i = 0; i < RJ_COUNT(saved.far); i++) {
        if (!saved.far[i].size)
            return false;
        /* Else a run's first touch there could cost it two megabytes. */
        madvise(saved.far[i].start, saved.far[i].size, MADV_NOHUGEPAGE);
    }
    return rj_seccomp_compile_rewound(stream, saved.far, filter, &ignored);
}

void rj_rewind_serve(int stream, size_t usual_bytes, void (*play)(void *), void *context)
{
    static rj_filter filter;
    rj_error ignored;
    if (!get_ready(stream, usual_bytes, &filter))
        return;
    if (_setjmp(saved.start) != 0) {
        memset(saved.handler_stack.start, 0, saved.handler_stack.size);
        fesetenv(&saved.arithmetic);
        play(context);
    } else if (!take_snapshot() || !rj_seccomp_load(&filter, &ignored) ||
               send(stream, "", 1, MSG_NOSIGNAL) != 1) {
        return;
    }
    for (;;)
        ppoll(NULL, 0, NULL, NULL);
}
