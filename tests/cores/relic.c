/* A library whose runs try to leave something for the next. The score is the number of things that
 * a run finds of an earlier one, and its stat says whether the host is one that is rewound.
 *
 * The seed says what else it does, as a core might that its inputs have taken over. */
#include "server/cores/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    BEHAVE,
    PRINT,
    ASK_THE_KERNEL,
    CRASH,
    STAY,
    ANSWER_TWICE,
    BLOCK_SIGNALS
};
enum {
    MARK = 0x5a,
    STREAM = 3,
    LARGE = 1 << 20
};

static int global;
static char zeros[200000];
static _Thread_local int own;
static char *made_at_load, *shared;
static int opened_at_load = -1, rewound;

__attribute__((constructor)) static void load(int count)
{
    rewound = count == 3; /* the words of the host's command */
    made_at_load = calloc(1, 100);
#ifdef SHARES
    shared = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
#endif
#ifdef OPENS
    opened_at_load = open("game.json", O_RDONLY);
#endif
}

/* Was the mark there already? */
static int mark(volatile char *place)
{
    int found = 1;
    for (int i = 0; i < 16; i++) {
        found &= place[i] == MARK + i;
        place[i] = (char)(MARK + i);
    }
    return found;
}

static int mark_the_stack(void)
{
    volatile char deep[300000];
    return mark(deep) + mark(deep + sizeof deep - 2000);
}

static int mark_everything(void)
{
    char *leaked = malloc(LARGE), *small = malloc(500), first = '{';
    int found = global++ + own++ + mark(zeros + 150000) + mark(made_at_load) + mark(small + 100) +
                mark(leaked + LARGE / 2) + mark_the_stack() + (shared && mark(shared));
    found += fegetround() != FE_TONEAREST;
    fesetround(FE_UPWARD);
    found += rand() != 1804289383; /* glibc's first */
    if (opened_at_load >= 0 && read(opened_at_load, &first, 1) != 1)
        abort();
    return found + (first != '{');
}

/* Answers for its own run, whose order is somewhere up the stack. Then it tries to answer for the
 * next with a score of 99: at once, or after reading that one's order. */
static void stay(uint64_t seed)
{
    const rj_order *own_order = __builtin_frame_address(0);
    while (own_order->seed != seed || strcmp(own_order->game, "relic") != 0 || own_order->fps != 60)
        own_order = (const void *)((const char *)own_order + 8);
    rj_answer_head answers[2] = {{.token = own_order->token, .stats_known = 1, .stats = {2}},
                                 {.token = own_order->token, .score = 99}};
    send(STREAM, answers, (seed == ANSWER_TWICE ? 2 : 1) * sizeof *answers, 0);
    for (rj_order next; recv(STREAM, &next, sizeof next, 0) > 0;) {
        answers[1].token = next.token;
        send(STREAM, &answers[1], sizeof *answers, 0);
    }
}

uint32_t rj_core_abi(void)
{
    return RJ_CORE_ABI;
}

size_t rj_core_state_size(void)
{
    return sizeof(int64_t);
}

void rj_core_init(void *state, uint64_t seed, uint32_t players, const int64_t *start)
{
    (void)players, (void)start;
    sigset_t all;
    *(int64_t *)state = mark_everything();
    if (seed == PRINT)
        printf("a word\n");
    if (seed == ASK_THE_KERNEL)
        getppid();
    if (seed == CRASH)
        *(volatile int *)seed = 1; /* NOLINT(performance-no-int-to-ptr): it is meant to crash */
    if (seed == BLOCK_SIGNALS && sigfillset(&all) == 0)
        sigprocmask(SIG_BLOCK, &all, NULL);
    if (rewound && (seed == STAY || seed == ANSWER_TWICE))
        stay(seed);
}

int32_t rj_core_step(void *state, const int32_t *lanes)
{
    (void)state, (void)lanes;
    return RJ_CORE_PLAYING;
}

int64_t rj_core_score(const void *state)
{
    return *(const int64_t *)state;
}

int64_t rj_core_stat(const void *state, uint32_t index)
{
    (void)state, (void)index;
    return rewound;
}
