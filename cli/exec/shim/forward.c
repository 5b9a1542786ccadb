// Stands in for libamdhip64. It knows nothing of HIP's API: each call's argument registers and stack words go to wavesan,
// which reads and writes this process's memory by itself. Until it answers, wavesan may have the thread call functions.
// `../frames.ts` has the other side of each layout, and `../shim.ts` writes the stubs that lead here.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define HIDDEN __attribute__((visibility("hidden")))

typedef int64_t word;
typedef word (*function)(word, word, word, word, word, word, word, word);

enum { REGISTERS = 6, STACK_WORDS = 12 };
// What a frame is, if it is not the number of a HIP function.
enum { HELLO = -1, RESULT = -2, FAULT = -3, HELPER = -4 };
enum { EXIT_UNSUPPORTED = 3 };

struct frame {
  word kind, caller, journal_length, words[REGISTERS + STACK_WORDS];
};

// With no function, the first word is what the call returns.
struct command {
  function call;
  word words[8];
};

static void die(const char *message) {
  fprintf(stderr, "wavesan: error: %s\n", message);
  fflush(NULL);
  _exit(EXIT_UNSUPPORTED);
}

// Kernels are registered by the thousand before `main`, and most are never launched. So those calls are only written
// down, where wavesan reads them. A forked child has them too.

struct entry {
  word kind, registers[REGISTERS];
};
enum { MOST_ENTRIES = 1 << 21 };

static struct entry *journal;
static _Atomic word journal_length;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// It gives the first argument, which serves as the handle of a fat binary.
HIDDEN word wavesan_note(word kind, const word *registers) {
  pthread_mutex_lock(&lock);
  if (journal_length == MOST_ENTRIES) die("the program registers too many kernels");
  journal[journal_length].kind = kind;
  memcpy(journal[journal_length].registers, registers, sizeof journal->registers);
  journal_length++;
  pthread_mutex_unlock(&lock);
  return registers[0];
}

// Each thread has a connection of its own. The process has one more, whose end tells wavesan that it has gone.

static int lifeline = -1;
static word identity;
static __thread int channel = -1;
static pthread_key_t channel_key;

static void send_frame(int socket, const struct frame *frame) {
  for (size_t done = 0; done < sizeof *frame;) {
    ssize_t count = send(socket, (const char *)frame + done, sizeof *frame - done, MSG_NOSIGNAL);
    if (count > 0) done += count;
    else if (errno != EINTR) die("the emulated GPU has gone");
  }
}

static void receive_command(int socket, struct command *command) {
  for (size_t done = 0; done < sizeof *command;) {
    ssize_t count = recv(socket, (char *)command + done, sizeof *command - done, 0);
    if (count > 0) done += count;
    else if (count == 0 || errno != EINTR) die("the emulated GPU has gone");
  }
}

enum { SERVICES = 12 };
static const void *const services[SERVICES];

static int connect_to_wavesan(int is_lifeline) {
  const char *path = getenv("WAVESAN_CHANNEL");
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (path) strncpy(address.sun_path, path, sizeof address.sun_path - 1);
  while (connect(connection, (struct sockaddr *)&address, sizeof address) != 0)
    if (errno != EINTR) die("this process cannot reach the emulated GPU of wavesan exec");
  // Where Yama is on, only ancestors may read a process's memory unless it says so.
  struct ucred peer;
  socklen_t size = sizeof peer;
  if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0) prctl(PR_SET_PTRACER, peer.pid);
  const struct frame hello = {HELLO, .words = {getpid(), identity, HIP_MAJOR, (word)services, (word)journal, is_lifeline}};
  send_frame(connection, &hello);
  return connection;
}

static void open_channel(void) {
  pthread_mutex_lock(&lock);
  if (lifeline < 0) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    identity = now.tv_sec * 1000000000 + now.tv_nsec;
    lifeline = connect_to_wavesan(1);
  }
  pthread_mutex_unlock(&lock);
  channel = connect_to_wavesan(0);
  pthread_setspecific(channel_key, &channel);
}

static void close_channel(void *unused) {
  (void)unused;
  if (channel >= 0) close(channel);
  channel = -1;
}

static void before_fork(void) { pthread_mutex_lock(&lock); }
static void in_parent(void) { pthread_mutex_unlock(&lock); }

static void in_child(void) {
  close_channel(NULL);
  if (lifeline >= 0) close(lifeline);
  lifeline = -1;
  pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void start(void) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  journal = mmap(NULL, MOST_ENTRIES * sizeof *journal, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (journal == MAP_FAILED) die("there is no memory for the list of kernels");
  pthread_key_create(&channel_key, close_channel);
  pthread_atfork(before_fork, in_parent, in_child);
}

static word exchange(struct frame frame) {
  int error = errno;
  if (channel < 0) open_channel();
  for (;;) {
    struct command command;
    frame.journal_length = journal_length;
    send_frame(channel, &frame);
    receive_command(channel, &command);
    const word *w = command.words;
    errno = error;
    if (!command.call) return w[0];
    frame = (struct frame){RESULT, .words = {command.call(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7])}};
  }
}

// The compiler passes the <<<...>>> of a launch to its own stub through these two. An argument may launch a kernel too.

struct dim3 {
  uint32_t x, y, z;
};
struct configuration {
  struct dim3 grid, block;
  size_t shared;
  void *stream, *caller;
};
enum { DEEPEST_LAUNCH = 16 };

static __thread struct configuration configurations[DEEPEST_LAUNCH];
static __thread unsigned depth;
static __thread void *launch_site;

int __hipPushCallConfiguration(struct dim3 grid, struct dim3 block, size_t shared, void *stream) {
  void *caller = __builtin_return_address(0);
  configurations[depth++ % DEEPEST_LAUNCH] = (struct configuration){grid, block, shared, stream, caller};
  return 0;
}

int __hipPopCallConfiguration(struct dim3 *grid, struct dim3 *block, size_t *shared, void **stream) {
  const struct configuration *top = &configurations[--depth % DEEPEST_LAUNCH];
  *grid = top->grid;
  *block = top->block;
  *shared = top->shared;
  *stream = top->stream;
  launch_site = top->caller;
  return 0;
}

// `stack` starts with the return address. What follows it may be no arguments, so it is read without memcpy, which a
// sanitizer of the host code would check.
HIDDEN word wavesan_forward(word kind, const word *registers, const volatile word *stack) {
  struct frame frame = {kind, launch_site ? (word)launch_site : stack[0]};
  launch_site = NULL;
  for (int index = 0; index < REGISTERS; index++) frame.words[index] = registers[index];
  for (int index = 0; index < STACK_WORDS; index++) frame.words[REGISTERS + index] = stack[1 + index];
  return exchange(frame);
}

// The rest is what wavesan has threads call.

static struct sigaction earlier_handler;

static void on_fault(int number, siginfo_t *info, void *context) {
  const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  const word is_write = (registers[REG_ERR] >> 1) & 1;
  const struct frame fault = {FAULT, registers[REG_RIP], .words = {(word)info->si_addr, is_write}};
  if (info->si_code == SEGV_ACCERR && exchange(fault)) return;
  if (earlier_handler.sa_handler == SIG_DFL || earlier_handler.sa_handler == SIG_IGN) {
    signal(number, SIG_DFL);
    raise(number);
  } else if (earlier_handler.sa_flags & SA_SIGINFO) {
    earlier_handler.sa_sigaction(number, info, context);
  } else {
    earlier_handler.sa_handler(number);
  }
}

// The program may have set a handler of its own since the last time.
static word protect(void *address, size_t bytes, int protection) {
  struct sigaction earlier, ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  if (protection != (PROT_READ | PROT_WRITE)) {
    sigaction(SIGSEGV, &ours, &earlier);
    if (earlier.sa_sigaction != on_fault) earlier_handler = earlier;
  }
  return mprotect(address, bytes, protection);
}

static word map(void *address, size_t bytes) {
  return (word)mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static word print(int descriptor, const char *text, size_t bytes) {
  FILE *file = descriptor == STDERR_FILENO ? stderr : stdout;
  fwrite(text, 1, bytes, file);
  return fflush(file);
}

static void *help(void *token) { return (void *)exchange((struct frame){HELPER, .words = {(word)token}}); }

static word start_helper(void *token) {
  pthread_t thread;
  return pthread_create(&thread, NULL, help, token) || pthread_detach(thread);
}

static word quit(int status) {
  fflush(stdout);
  _exit(status);
}

HIDDEN extern const char wavesan_stubs[];

static const void *const services[SERVICES] = {
    map, munmap, protect, malloc, free, print, start_helper, backtrace, dlopen, dlsym, quit, wavesan_stubs,
};
