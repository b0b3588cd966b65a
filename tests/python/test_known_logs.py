"""Logs that are read with no options: the presets, stack traces and dates without a year."""

import datetime as dt
import gzip
import json
import random

import pyarrow as pa
import pytest

import rowmill
from accounting import read_counted, read_counted_every_way
from support import read_every_way

WEB = '10.0.0.1 - ann [01/Mar/2024:11:00:00 +0100] "GET /a HTTP/1.1" 200 5'
AGENT = ' "-" "curl/8 (x, y)"'
STAMP = "2024-03-01 10:00:00,250"

# A preset, a line up to its message, and some of the fields that it must give.
LAYOUTS = [
    ("common", WEB, {"user": "ann", "size": 5}),
    ("combined", WEB + AGENT, {"referer": None, "user_agent": "curl/8 (x, y)"}),
    ("nginx", WEB + AGENT + ' "1.1.1.1, 2.2.2.2"', {"forwarded_for": "1.1.1.1, 2.2.2.2"}),
    ("nginx", WEB + AGENT + ' "-" rt=0.2', {"extra": '"-" rt=0.2'}),
    ("vhost_combined", "a.org:443 " + WEB + AGENT, {"vhost": "a.org", "port": 443}),
    ("nginx", "2024/03/01 10:00:00 [error] 7#8: *9 ", {"level": "error", "connection": 9}),
    ("apache_error", "[Fri Mar 01 10:00:00 2024] [error] [client ::1] ", {"client": "::1"}),
    (
        "apache_error",
        "[Fri Mar 01 10:00:00.250000 2024] [core:warn] [pid 7:tid 8] ",
        {"module": "core", "tid": 8},
    ),
    ("syslog", "Mar  1 10:00:00 web sshd[7]: ", {"host": "web", "program": "sshd", "pid": 7}),
    ("syslog", "Mar  1 10:00:00 web kernel: ", {"program": "kernel", "pid": None}),
    ("syslog", "<34>Mar  1 10:00:00 web su(pam)[7]: ", {"priority": 34, "program": "su(pam)"}),
    ("syslog", "2024-03-01T11:00:00.25+01:00 web cron[7]: ", {"host": "web", "pid": 7}),
    (
        "syslog",
        '<165>1 2024-03-01T10:00:00Z web app - ID4 [a@1 k="\\"]"] ',
        {"pid": None, "structured_data": '[a@1 k="\\"]"]'},
    ),
    ("log4j", STAMP + " WARN  [main] a.B - ", {"thread": "main", "logger": "a.B"}),
    ("log4j", STAMP + " [pool 1] WARN  a.B - ", {"thread": "pool 1", "level": "WARN"}),
    ("log4j", STAMP + " WARN  B:41 - ", {"logger": "B", "line": 41}),
    ("log4j", "2024-03-01 10:00:00.250  INFO 7 --- [  main] a.B    : ", {"thread": "main"}),
    ("log4j", "01-Mar-2024 10:00:00.250 SEVERE [main] a.b.C.run ", {"logger": "a.b.C.run"}),
    ("log4j", f"[{STAMP}] INFO ", {"level": "INFO"}),
    ("log4j", "24/03/01 10:00:00 INFO a.B: ", {"logger": "a.B"}),
    ("log4j", "240301 100000 7 INFO a.B$C: ", {"logger": "a.B$C"}),
    ("log4j", "12 [main] INFO a.B  - ", {"elapsed": 12}),
    ("python", "WARNING:a.b:", {"level": "WARNING", "logger": "a.b"}),
    ("python", STAMP + " - a.b - ERROR - ", {"level": "ERROR", "logger": "a.b"}),
    ("python", STAMP + " ERROR a.b: ", {"logger": "a.b"}),
    ("python", STAMP + " [ERROR] ", {"level": "ERROR"}),
    ("python", f"[{STAMP}] ERROR in app: ", {"logger": "app"}),
    ("python", "[2024-03-01 11:00:00 +0100] [7] [INFO] ", {"pid": 7}),
    ("python", "2024-03-01 10:00:00.250 | INFO     | a.b:run:41 - ", {"function": "run"}),
    ("glog", "E0301 10:00:00.250000       7 main.go:41] ", {"file": "main.go", "line": 41}),
    ("logcat", "03-01 10:00:00.250  7  8 D Wifi: ", {"tid": 8, "tag": "Wifi"}),
    ("timestamped", "2024/03/01 10:00:00 ", {}),
]
MESSAGES = ["it broke: a, b; c", 'café [x] is "done"', "ok"]


@pytest.mark.parametrize(("preset", "start", "fields"), LAYOUTS)
def test_a_known_layout_is_detected_and_can_be_named(preset, start, fields):
    has_message = WEB not in start
    log = "".join(start + message * has_message + "\n" for message in MESSAGES).encode()
    table = rowmill.read(log)
    assert table.equals(rowmill.read(log, pattern=preset))
    assert [{name: row[name] for name in fields} for row in table.to_pylist()] == [fields] * 3
    if has_message:
        assert table["message"].to_pylist() == MESSAGES
    if "time" in table.column_names:
        time = rowmill.read(log, year=2024)["time"][0].as_py()
        assert time.replace(microsecond=0, tzinfo=None) == dt.datetime(2024, 3, 1, 10)


def random_messages(rng, count):
    traces = ["\tat a.B.c(B.java:1)", "Caused by: é", "ValueError: 1, 2", "\n  after a gap"]
    return [
        "\n".join([f"event {number}", *rng.choices(traces, k=rng.choice([0, 0, 1, 9]))])
        for number in range(count)
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "options", [{}, {"pattern": r"^(?P<time>\S+ \S+) INFO a: (?P<message>.*)", "multiline": True}]
)
def test_continued_messages_read_back_at_any_tuning(line_end, options):
    messages = random_messages(random.Random(line_end), 60)
    log = "".join(f"{STAMP} INFO a: {message}\n" for message in messages)
    outcome = read_counted_every_way(log.replace("\n", line_end).encode(), **options)
    assert outcome.table["message"].to_pylist() == messages
    assert (outcome.left_out, outcome.warnings) == ({}, [])


def test_a_continued_record_is_limited_and_rejected_whole(tmp_path):
    log = f"{STAMP} INFO a: one\n{STAMP} INFO a: two\n".encode() + b"  \xff\n" + b"  x\n" * 99
    with pytest.raises(rowmill.LimitError, match="max_record_size"):
        rowmill.read(log.replace(b"\xff", b"y"), max_record_size=200)
    outcome = read_counted(log, on_error="skip", rejects=tmp_path / "rejects")
    assert outcome.table["message"].to_pylist() == ["one"]
    assert json.loads((tmp_path / "rejects").read_text())["raw"].count("  x") == 99


def test_lines_that_continue_nothing_are_counted_or_refused():
    log = f"\tat a.B.c(B.java:1)\n\n\tat a.B.d(B.java:2)\n{STAMP} INFO a: one\n".encode()
    outcome = read_counted_every_way(log)
    assert (outcome.table.num_rows, outcome.left_out) == (1, {"preamble": 2})
    assert len(outcome.warnings) == 1
    with pytest.raises(rowmill.ParseError, match="1: the line is not in the log4j"):
        rowmill.read(log, multiline=False)
    with pytest.raises(rowmill.ParseError, match="no record precedes"):
        rowmill.read(log, pattern=r"^2024(?P<rest>.*)", multiline=True)


def test_a_growing_log_keeps_its_last_record(tmp_path):
    path = tmp_path / "app.log"
    path.write_text(f"{STAMP} INFO a: one\n  trace\n" * 50_000 + STAMP[:7])
    scan = rowmill.scan(path)
    assert "message" in scan.schema.names
    with path.open("a") as file:
        file.write(STAMP[7:])
    with pytest.warns(rowmill.RowmillWarning, match="has grown"):
        assert scan.to_arrow()["message"].to_pylist() == ["one\n  trace"] * 50_000


def syslog(times):
    return "".join(f"{time:%b %e %T} web cron: ran\n" for time in times).encode()


def test_the_year_advances_at_any_tuning_and_in_partitions(tmp_path):
    times = [dt.datetime(2022, 11, 5) + dt.timedelta(days=3 * step) for step in range(300)]
    times[20:20] = [dt.datetime(2022, 12, 31)]
    path = tmp_path / "syslog"
    path.write_bytes(syslog(times))
    outcome = read_counted_every_way(path, year=2022)
    assert (outcome.table["time"].to_pylist(), outcome.warnings) == (times, [])
    parts = rowmill.scan(path, year=2022).partitions(4)
    assert pa.concat_tables(part.to_arrow() for part in parts).equals(outcome.table)
    assert rowmill.read(path)["time"][0].as_py() == "Nov  5 00:00:00"


@pytest.mark.parametrize("months", [(11, 2), (1, 12, 1)])
def test_a_doubtful_step_back_keeps_the_year_and_warns(months):
    times = [dt.datetime(2024, month, 1) for month in months]
    with pytest.warns(rowmill.RowmillWarning, match="go back"):
        assert rowmill.read(syslog(times), year=2024)["time"].to_pylist() == times


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-01 10:00:00, north, 1\n2024-03-01 10:00:01, south, 2\n",
        f"when,what\n{STAMP[:19]},INFO a: b\n",
        f"when\twhat\n{STAMP} INFO\ta: b\n",
    ],
)
def test_a_table_with_times_is_not_taken_for_a_log(text):
    assert read_counted(text.encode()).table.equals(read_counted(text.encode(), format="csv").table)


def test_an_option_of_csv_reads_a_log_as_delimited_text():
    table = rowmill.read(b"2024-03-01 10:00:00 INFO up\n", delimiter=" ", has_header=False)
    assert table.num_columns == 4


@pytest.mark.parametrize(
    ("note", "line"),
    [
        ("-- Reboot --", "Mar  1 10:00:00 web cron: ran"),
        ("--------- beginning of main", "03-01 10:00:00.250  7  8 D Wifi: ran"),
    ],
)
def test_notes_between_records_are_counted(note, line):
    outcome = read_counted_every_way(f"{note}\n{line}\n".encode() * 2)
    assert outcome.table["message"].to_pylist() == ["ran", "ran"]
    assert (outcome.left_out, outcome.warnings) == ({"comment": 2}, [])


@pytest.mark.parametrize("log", [WEB, "Mar  1 10:00:00 web cron: ran", "#Fields: a\n1", '{"a":1}'])
def test_blank_files_do_not_decide_the_format(log):
    assert rowmill.read([b"", gzip.compress(b""), log.encode()]).equals(rowmill.read(log.encode()))


def access_line(rng, start, end):
    time = dt.datetime(2023, 1, 1) + dt.timedelta(seconds=rng.randrange(63_000_000))
    zone = rng.choice(["+0000", "-0730", "+1400"])
    path, size = "/" + "é" * rng.randrange(70), rng.choice(["-", "0", "123456"])
    return f'{start}::1 - - [{time:%d/%b/%Y:%T} {zone}] "GET {path} HTTP/1.1" 200 {size}{end}'


@pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")
@pytest.mark.parametrize(
    ("start", "end"),
    [("", ""), ("", AGENT), ("", AGENT + ' ""'), ("", AGENT + " 0.2 x"), ("a.org:80 ", AGENT)],
)
def test_the_fast_path_reads_access_logs_as_their_expression_does(start, end):
    rng = random.Random(start + end)
    lines = [access_line(rng, start, end) for _ in range(900)]
    for number in range(200, 900):
        line, at = lines[number], rng.randrange(len(lines[number]))
        lines[number] = line[:at] + rng.choice(['"', "\\", "", *" \t-]:9x"]) + line[at + 1 :]
    options = {"on_error": "null", "types": {"time": "timestamp[us,UTC]"}}
    # The fast path takes no line that ends with CR alone.
    expected = rowmill.read("".join(line + "\r" for line in lines).encode(), **options)
    assert read_every_way("\n".join(lines).encode(), **options).equals(expected)
    assert 400 < expected.num_rows < 900


def test_color_codes_are_kept_only_in_the_message():
    line = f"\x1b[2m{STAMP}\x1b[0;39m [\x1b[1m\x1b[31mERROR\x1b[0m] \x1b[36ma.b\x1b[m: "
    messages = ["\x1b[1mbold\x1b[0m\n  \x1b[2mtrace", "", "\x1b[x"] * 3
    table = read_counted_every_way("".join(f"{line}{text}\n" for text in messages).encode()).table
    assert table["message"].to_pylist() == messages
    assert {(row["level"], row["logger"]) for row in table.to_pylist()} == {("ERROR", "a.b")}
