// An auditor for the dynamic linker (see rtld-audit(7)), which sends every search for libamdhip64 to the stand-in.
// LD_LIBRARY_PATH would lose against a program's RPATH, and against dlopen of a whole path. It uses no C library, since a
// second copy of that would take up the program's room for thread-local variables.
#include <link.h>

static const char NAME[] = "libamdhip64.so";
// `../shim.ts` defines the folder. The last character is the version.
static char path[] = FOLDER "/libamdhip64.so.7";

unsigned la_version(unsigned version) { return version < LAV_CURRENT ? version : LAV_CURRENT; }

char *la_objsearch(const char *wanted, uintptr_t *cookie, unsigned flag) {
  (void)cookie;
  const char *file = wanted;
  for (const char *at = wanted; *at; at++)
    if (*at == '/') file = at + 1;
  for (const char *letter = NAME; *letter; letter++)
    if (flag != LA_SER_ORIG || *file++ != *letter) return (char *)wanted;
  // A name with no version means the one that is loaded already.
  if (file[0] == '.' && file[1] >= '5' && file[1] <= '7') path[sizeof path - 2] = file[1];
  else if (file[0]) return (char *)wanted;
  return path;
}
