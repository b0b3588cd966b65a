"""Loading a plug-in, and passing it options."""

import subprocess

import pytest

import rowmill
from support import ROOT, run_command

PLUGIN = r"""
#include <rowmill/adapter.h>
#include <stdlib.h>
#include <string.h>

static rowmill_status open_lines(rowmill_opening *opening, void **format, rowmill_error *error)
{
    const char *name = rowmill_options_get(rowmill_opening_options(opening), "line_name");
    *format = strdup(name ? name : "line");
    return ROWMILL_OK;
}

static rowmill_status parse(void *name, const rowmill_chunk *chunk, rowmill_sink *sink,
                            size_t *done)
{
    rowmill_status status = ROWMILL_OK;
    rowmill_text line;
    size_t next = *done = 0;
    while (!status && rowmill_chunk_next_line(chunk, &next, &line) &&
           rowmill_sink_begin_row(sink, line.data)) {
        status = rowmill_builder_put_text(rowmill_sink_builder(sink),
                                          (rowmill_text){name, strlen(name)}, line);
        status = status ? status : rowmill_sink_end_row(sink, chunk->data + next);
        *done = next;
    }
    return status;
}

const rowmill_adapter *rowmill_plugin_adapter(void)
{
    static const char *const options[] = {"line_name", NULL};
    static const rowmill_adapter adapter = {ROWMILL_ADAPTER_VERSION, .name = "lines",
        .options = options, .open = open_lines, .close = free, .parse = parse};
    return &adapter;
}
"""


def compile_plugin(folder, *flags):
    words = ["cc", "-shared", "-fPIC", f"-I{ROOT}/include", "-xc", "-", "-o", "lines.so", *flags]
    subprocess.run(words, input=PLUGIN, text=True, cwd=folder, check=True)
    return folder / "lines.so"


def test_a_plugins_options_become_keywords(tmp_path, monkeypatch):
    monkeypatch.setattr("rowmill._adapters.LOADED", {})
    assert rowmill.load_adapter(compile_plugin(tmp_path)) == "lines"
    assert rowmill.read(b"1\n2\n", format="lines", line_name="n").to_pydict() == {"n": [1, 2]}
    with pytest.raises(rowmill.PlanError, match='did you mean "line_name"'):
        rowmill.scan(b"", format="lines", linename="n")


def test_a_plugin_linked_to_the_library_loads_without_it_on_the_path(tmp_path, prefix):
    compile_plugin(tmp_path, f"-L{next(prefix.rglob('librowmill.so')).parent}", "-lrowmill")
    options = ["--adapter", "lines.so", "--format", "lines", "--line-name", "n"]
    result = run_command("convert", "-", "-", "--to", "jsonl", *options, stdin=b"1\n", cwd=tmp_path)
    assert result.stdout == b'{"n":1}\n'


def test_a_file_that_is_no_plugin_is_refused(tmp_path):
    (tmp_path / "text.so").write_text("no library")
    with pytest.raises((rowmill.PlanError, OSError), match="text.so"):
        rowmill.load_adapter(tmp_path / "text.so")
