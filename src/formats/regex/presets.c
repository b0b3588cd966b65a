/* The expressions match bytes. Nearly every quantifier is possessive, so that a line matches or
 * fails in linear time. */
#include "formats/regex/presets.h"

#include "base/buffer.h"
#include "base/error.h"

// clang-format off

#define FIELD(name, expression) "(?<" #name ">" expression ")"
#define WORD "[^ \\t]++"
#define NUMBER "[0-9]++"
#define SPACE "(?: |$)"
#define SPACES "(?: ++|$)"

#define LEVELS "INFO|DEBUG|WARNING|WARN|ERROR|TRACE|NOTICE|SEVERE|FATAL|CRITICAL|SUCCESS|AUDIT|CONFIG|FINEST|FINER|FINE"

/* Web servers. */

#define IN_QUOTES "[^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+"
#define QUOTED(name) " \"" FIELD(name, IN_QUOTES) "\""

/* A line with an extra field before the time must not match, because its fields would land in the
 * wrong columns. So the ident is never an address, and a user's name has several words only after
 * an ident of "-", and if none of them is "-". */
#define IDENT FIELD(ident, "(?![0-9]++\\.[0-9]++\\.[0-9]|[0-9A-Fa-f]*+:)" WORD)
#define USER FIELD(user, "(?<= - )(?!- )" WORD "(?: (?!\\[|- )" WORD ")*+|" WORD)
/* Old servers do not escape a quote in the request. One after a space would open another field. */
#define WITH_BARE_QUOTES "(?:(?! \").)+?(?=\" [0-9]{3} )"
#define REQUEST FIELD(request, FIELD(method, "[A-Z]++") " " \
    FIELD(path, "[^ \"\\\\]*+(?:\\\\.[^ \"\\\\]*+)*+") "(?: " FIELD(protocol, "HTTP/[0-9.]++") ")?|" IN_QUOTES "|" WITH_BARE_QUOTES)
#define COMMON FIELD(host, WORD) " " IDENT " " USER " \\[" FIELD(time, "[^\\]]++") "\\] \"" REQUEST "\" " \
    FIELD(status, "[0-9]{3}|-") " " FIELD(size, NUMBER "|-")
#define COMBINED COMMON QUOTED(referer) QUOTED(user_agent)
#define VIRTUAL_HOST "(?=[^ ]*[A-Za-z:])" FIELD(vhost, "[\\w.-]++") "(?::" FIELD(port, NUMBER) ")? (?=[^ ]*[.:])"

/* Times. */

#define CLOCK "\\d\\d:\\d\\d:\\d\\d(?:[.,]" NUMBER ")?+"
#define MONTH "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
#define ISO_TIME "\\d{4}[-/]\\d\\d[-/]\\d\\d[T ]" CLOCK "(?:Z| ?[+-]\\d\\d:?\\d\\d\\b|[+-]\\d\\d(?= )| UTC| GMT)?+"
#define DATED_TIME ISO_TIME "|\\d\\d[ /-]" MONTH "[ /-]\\d{4} " CLOCK
#define ANY_TIME FIELD(time, DATED_TIME "|\\d\\d[./-]\\d\\d[./-]\\d{4} " CLOCK "(?: [AP]M)?+|" CLOCK)
#define BSD_TIME FIELD(time, MONTH " [ 0-9]?\\d " CLOCK)

/* syslog. A tag such as sshd(pam_unix)[19939]: is the program, and may have spaces before a pid. */

#define PRIORITY "<" FIELD(priority, "\\d{1,3}") ">"
#define TAG "(?:" FIELD(program, "[^ \\[:]++(?: [^ \\[:]++){0,3}?(?=\\[\\d)|[^ \\[]+?(?=:" SPACE ")") \
    "(?:\\[" FIELD(pid, NUMBER) "\\](?::|(?= ))|:)" SPACE ")"
#define HOST_AND_TAG " (?:" FIELD(host, "[^ \\[]++(?<!:)") SPACES ")?+" TAG "?"
#define HOST_THEN_TAG " (?!" LEVEL_WORD "\\b)" FIELD(host, "[\\w.:-]++(?<!:)") SPACES, TAG
#define RFC_5424 "1 " FIELD(time, ISO_TIME "|-") " " FIELD(host, WORD) " " FIELD(program, WORD) " " \
    FIELD(pid, WORD) " " FIELD(message_id, WORD) " " \
    FIELD(structured_data, "-|(?:\\[(?:[^\"\\]]++|\"" IN_QUOTES "\")*+\\])++") SPACE "(?:\xEF\xBB\xBF)?"

/* Logging libraries. Fields are set off by spaces, a colon, a dash or a bar, and may be in brackets. */

#define LEVEL_WORD "(?:" LEVELS ")"
#define NEXT "(?: *+[-|:] ++|:| ++|$|(?<=\\])(?=\\[))"
#define LAST "(?: *+[-|:]" SPACE "|:| |$)"
#define TIME "\\[?" ANY_TIME "\\]?" NEXT
#define BARE_LEVEL FIELD(level, LEVEL_WORD)
#define LEVEL "(?:\\[ *+)?" BARE_LEVEL "(?: *+\\])?" NEXT
#define THREAD "\\[ *+" FIELD(thread, "(?:[^\\[\\]]++|\\[[^\\]]*+\\])*+") "\\]" NEXT
#define NAME "[\\w$.#/-]++"
#define LOGGER FIELD(logger, NAME)
#define LOGGER_LAST LOGGER "(?: *+:| ++[-|])" SPACE
#define LOGGER_AND_LINE LOGGER ":" FIELD(line, NUMBER) LAST
#define PID FIELD(pid, NUMBER) " ++"
#define SPRING_BOOT TIME LEVEL PID "--- "
#define ZOOKEEPER "\\[" FIELD(thread, ".{0,300}?") ":" FIELD(logger, "[\\w$.]++") "@" FIELD(line, NUMBER) "\\] -" SPACE
#define OPENSTACK TIME PID LEVEL LOGGER SPACE

#define ACCESS LOG_IS_ACCESS
#define TRACES LOG_IS_MULTILINE
#define SYSLOG (LOG_MAY_BE_MULTILINE | LOG_HAS_NOTES)
#define JAVA "log4j "
#define PYTHON "python "

static const log_layout LAYOUTS[] = {
    {"combined nginx ", ACCESS, {COMBINED}, NULL},
    {"common ", ACCESS, {COMMON}, NULL},
    {"nginx ", ACCESS, {COMBINED "(?:" QUOTED(forwarded_for) ")?"}, NULL},
    {"nginx ", ACCESS | LOG_HAS_EXTRA, {COMBINED " ++" FIELD(extra, "[^ ].*+")}, NULL},
    {"vhost_combined ", ACCESS | LOG_HAS_VHOST, {VIRTUAL_HOST COMBINED}, NULL},
    {"vhost_combined ", ACCESS | LOG_HAS_VHOST, {VIRTUAL_HOST COMMON}, NULL},

    /* The error logs of nginx, and of Apache 2.2 and 2.4. */
    {"nginx ", TRACES, {FIELD(time, ISO_TIME) " \\[" FIELD(level, "[a-z]++") "\\] " FIELD(pid, NUMBER) "#"
        FIELD(tid, NUMBER) ": (?:\\*" FIELD(connection, NUMBER) " )?"}, NULL},
    {"apache_error ", TRACES, {"\\[" FIELD(time, "\\w{3} " MONTH " [ 0-9]?\\d " CLOCK " \\d{4}") "\\] "
        "\\[(?:" FIELD(module, "[\\w-]*+") ":)?" FIELD(level, "\\w++") "\\]" SPACE
        "(?:\\[pid " FIELD(pid, NUMBER) "(?::tid " FIELD(tid, NUMBER) ")?\\]" SPACE ")?"
        "(?:\\[(?:client|remote) " FIELD(client, "[^ ]+") "\\]" SPACE ")?"}, "%a %b %d %T %Y"},

    {"syslog ", SYSLOG, {PRIORITY RFC_5424}, NULL},
    {"syslog ", SYSLOG, {"(?:" PRIORITY ")?" RFC_5424}, NULL},
    {"syslog ", SYSLOG, {BSD_TIME HOST_AND_TAG}, "%b %d %T"},
    {"syslog ", SYSLOG, {"(?:" PRIORITY " ?)?" BSD_TIME HOST_AND_TAG}, "%b %d %T"},
    {"syslog ", SYSLOG, {"(?:" PRIORITY " ?)?" FIELD(time, MONTH " [ 0-9]?\\d \\d{4} " CLOCK) ":?" HOST_AND_TAG}, NULL},

    {JAVA, TRACES, {SPRING_BOOT "\\[" FIELD(application, "[^\\]]*+") "\\] " THREAD, LOGGER " ++:" SPACE}, NULL},
    {JAVA, TRACES, {TIME, LEVEL, PID "--- " THREAD "(?<logger>[^ ]++) ++:" SPACE}, NULL},
    {JAVA, TRACES, {TIME, LEVEL, ZOOKEEPER}, NULL},
    {JAVA, TRACES, {TIME, "\\[myid:" FIELD(myid, "[^\\]]*+") "\\] - " LEVEL, ZOOKEEPER}, NULL},
    {JAVA PYTHON, TRACES, {TIME, LEVEL THREAD, LOGGER_LAST}, NULL}, /* Hadoop */
    {JAVA PYTHON, TRACES, {TIME, LEVEL THREAD, LOGGER_AND_LINE}, NULL},
    {JAVA, TRACES, {TIME, LEVEL THREAD, FIELD(logger, "\\w++(?:\\.[\\w$]++){2,}+") " "}, NULL}, /* Tomcat */
    {JAVA PYTHON, TRACES, {TIME, THREAD LEVEL, LOGGER_LAST}, NULL}, /* logback and Log4j 2 */
    {JAVA PYTHON, TRACES, {TIME, THREAD LEVEL, LOGGER_AND_LINE}, NULL},
    {JAVA, TRACES, {FIELD(elapsed, NUMBER) " ++" THREAD LEVEL, LOGGER_LAST}, NULL}, /* BasicConfigurator */
    {JAVA, TRACES, {TIME, LEVEL, "\\[" FIELD(logger, "[\\w$]++(?:\\.[\\w$]++)++") " *+\\]" SPACE}, NULL}, /* WildFly, Elasticsearch */
    {JAVA, TRACES, {FIELD(time, "\\d\\d/\\d\\d/\\d\\d " CLOCK) " " LEVEL, LOGGER_LAST}, "%y/%m/%d %T"}, /* Spark */
    {JAVA, TRACES, {FIELD(time, "\\d{6} \\d{6}") " " PID LEVEL, LOGGER_LAST}, "%y%m%d %t"}, /* HDFS */
    {JAVA, TRACES, {LEVEL THREAD TIME, LOGGER_AND_LINE}, NULL}, /* Cassandra */
    {JAVA, TRACES, {LEVEL TIME, THREAD, LOGGER_LAST}, NULL},
    {JAVA, TRACES, {THREAD BARE_LEVEL " ++" LOGGER " -" SPACE}, NULL}, /* SLF4J's SimpleLogger */

    {PYTHON, TRACES, {BARE_LEVEL ":" FIELD(logger, "[^ :]++") ":"}, NULL}, /* basicConfig */
    {PYTHON, TRACES, {TIME, LEVEL, "(?<! )" LOGGER ":"}, NULL},
    {PYTHON, TRACES, {TIME, LEVEL, "in " LOGGER ":" SPACE}, NULL}, /* Flask */
    {PYTHON, TRACES, {TIME, "\\[" FIELD(pid, NUMBER) "\\] " LEVEL}, NULL}, /* Gunicorn */
    {PYTHON, TRACES, {"\\[" ANY_TIME ": " BARE_LEVEL "/" FIELD(process, "[^\\]]++") "\\]" SPACE}, NULL}, /* Celery */
    {PYTHON, TRACES, {TIME, "\\{" LOGGER ":" FIELD(line, NUMBER) "\\} " LEVEL}, NULL}, /* Airflow */
    {PYTHON, TRACES, {TIME, LEVEL, LOGGER ":" FIELD(function, "[\\w<>]++") ":" FIELD(line, NUMBER) " -" SPACE}, NULL}, /* Loguru */
    {PYTHON, TRACES, {OPENSTACK}, NULL},
    {PYTHON, TRACES, {FIELD(source, WORD) " " OPENSTACK}, NULL},

    {JAVA PYTHON, TRACES, {TIME, LEVEL, LOGGER_AND_LINE}, NULL},
    {JAVA PYTHON, TRACES, {TIME, LEVEL, LOGGER_LAST}, NULL},
    {JAVA PYTHON, TRACES, {TIME, THREAD LEVEL}, NULL},
    {JAVA PYTHON, TRACES, {TIME, LEVEL}, NULL},
    {PYTHON JAVA, TRACES, {TIME, LOGGER NEXT LEVEL}, NULL},
    {PYTHON JAVA, TRACES, {LEVEL TIME}, NULL},
    {PYTHON JAVA, TRACES | LOG_IS_VAGUE, {"\\[?" BARE_LEVEL "(?: *+\\]|:| ++-) ++"}, NULL}, /* Uvicorn, Maven */

    {"syslog ", SYSLOG, {FIELD(time, ISO_TIME) HOST_THEN_TAG}, NULL},
    {"syslog ", SYSLOG, {"(?:" PRIORITY " ?)?" FIELD(time, ISO_TIME) HOST_THEN_TAG}, NULL},

    {"glog ", TRACES, {FIELD(level, "[IWEF]") FIELD(time, "\\d{4} " CLOCK) " ++" FIELD(thread, NUMBER) " "
        FIELD(file, "[^ :]++") ":" FIELD(line, NUMBER) "\\]" SPACE}, "%m%d %T"},
    {"logcat ", LOG_HAS_NOTES, {FIELD(time, "\\d\\d-\\d\\d " CLOCK) " ++" PID FIELD(tid, NUMBER) " " FIELD(level, "[VDIWEFA]") " "
        FIELD(tag, ".{0,100}?") " *+:" SPACE}, "%m-%d %T"},
    {"dmesg ", TRACES, {"\\[ *+" FIELD(uptime, NUMBER "\\.[0-9]{6}") "\\]" SPACE}, NULL},

    {"timestamped ", TRACES | LOG_IS_VAGUE, {"\\[?" FIELD(time, DATED_TIME) "[\\],:]?" SPACES, "(?:- )?(?=.{0,80}?[A-Za-z]{2})"}, NULL},
    {"timestamped ", TRACES | LOG_IS_VAGUE, {"\\[" FIELD(time, "\\d\\d\\.\\d\\d " CLOCK) "\\]" SPACES}, "%m.%d %T"},
};

// clang-format on

const log_layout *log_layout_at(size_t index)
{
    return index < COUNT_OF(LAYOUTS) ? &LAYOUTS[index] : NULL;
}

bool log_layout_belongs_to(const log_layout *layout, const char *preset)
{
    for (const char *name = layout->presets; *name != '\0'; name = strchr(name, ' ') + 1)
        if (text_equals(text_between(name, strchr(name, ' ')), text_of(preset)))
            return true;
    return false;
}

bool log_is_level(rowmill_text word)
{
    for (const char *level = LEVELS "|"; *level != '\0'; level = strchr(level, '|') + 1)
        if (text_equals(text_between(level, strchr(level, '|')), word))
            return true;
    return false;
}

rowmill_text log_layout_name(const log_layout *layout)
{
    return text_between(layout->presets, strchr(layout->presets, ' '));
}

static bool join_parts(const log_layout *layout, byte_buffer *pattern)
{
    if (!buffer_print(pattern, "(?s)^%s", layout->parts[0]))
        return false;
    if (layout->flags & LOG_IS_ACCESS)
        return buffer_print(pattern, "[ \\t]*+$");
    int optional = 0;
    while (optional + 1 < MAX_LAYOUT_PARTS && layout->parts[optional + 1] != NULL)
        if (!buffer_print(pattern, "(?:%s", layout->parts[++optional]))
            return false;
    return buffer_print(pattern, "()%.*s(?<message>.*+)", 2 * optional, ")?)?");
}

rowmill_status log_layout_compile(const log_layout *layout, unsigned traits, regex **compiled,
                                  rowmill_error *error)
{
    byte_buffer pattern = {0};
    rowmill_status status = join_parts(layout, &pattern)
                                ? regex_new_with("pattern", buffer_text(&pattern),
                                                 traits | REGEX_OF_BYTES, compiled, error)
                                : error_out_of_memory(error);
    buffer_free(&pattern);
    return status;
}
