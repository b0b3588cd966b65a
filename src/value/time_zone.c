#include "value/time_zone.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/text.h"

/* Arrow's specification allows only this form. */
static bool is_offset(const char *name)
{
    return strlen(name) == strlen("+00:00") && (name[0] == '+' || name[0] == '-') &&
           is_digit(name[1]) && is_digit(name[2]) && name[3] == ':' && is_digit(name[4]) &&
           is_digit(name[5]) && strncmp(name + 1, "24", 2) < 0 && name[4] < '6';
}

/* Each part of a zone's name starts with a capital, and none has a dot. That keeps a path inside
 * the database, and away from the files in it that are not zones. */
static bool is_spelled_like_zone(const char *name)
{
    for (;; name++) {
        if (*name < 'A' || *name > 'Z')
            return false;
        name += strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+-");
        if (*name != '/')
            return *name == '\0';
    }
}

static bool is_in_database(const char *name)
{
    const char *folder = getenv("TZDIR");
    if (folder == NULL || folder[0] == '\0')
        folder = "/usr/share/zoneinfo";
    char path[PATH_MAX];
    struct stat file;
    return (size_t)snprintf(path, sizeof path, "%s/%s", folder, name) < sizeof path &&
           stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

bool time_zone_is_known(const char *name)
{
    /* Some container images hold UTC and no other zone, so that cannot stand for the database. */
    return is_offset(name) || (is_spelled_like_zone(name) &&
                               (is_in_database(name) || !is_in_database("Europe/London")));
}
