"""CSV and JSON Lines, which the extension renders."""

from rowmill import _native
from rowmill._output.destination import Sink
from rowmill._output.settings import Settings
from rowmill._reading import Stream


def write_text(stream: Stream, sink: Sink, settings: Settings) -> None:
    schema = stream.schema_capsule()
    if settings.to == "jsonl":
        for batch in stream.capsules():
            sink.write(_native.render_json_lines(schema, batch)[0])
        return
    header, guarded = _native.render_csv_header(schema, not settings.verbatim)
    sink.write(header)
    for batch in stream.capsules():
        text, count = _native.render_csv(schema, batch, not settings.verbatim)
        sink.write(text)
        guarded += count
    if guarded:
        stream.warn(
            f"put ' before {guarded} text cell{'s' * (guarded != 1)} that a spreadsheet would run "
            "as a formula (verbatim, or --verbatim, turns this off)"
        )
