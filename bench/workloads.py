"""Seeded benchmark inputs. A megabyte is 10**6 bytes.

For reading, each row is drawn from a pool of pre-rendered rows and given a unique id, so no other
column has more than POOL_SIZE distinct values. That would flatter dictionaries and compression, so
the inputs for converting render every row anew.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bench import documents, rows
from bench.rows import XML_DECLARATION, Faker

POOL_SIZE = 50_000
BATCH_ROWS = 256
SMALL_FILE_BYTES = 20_000
SMALL_FILES_PER_MEGABYTE = 25  # 5,000 files stand in for the usual 200 MB.


@dataclass(frozen=True)
class Workload:
    suffix: str  # Empty for a folder of small CSV files.
    row: Callable[[Faker], str]
    header: str = ""
    footer: str = ""
    wrap: Callable[[Faker, list[bytes]], Iterator[bytes]] | None = None
    # Other kinds of rows that follow, each with its share of the bytes.
    later: tuple[tuple[Callable[[Faker], str], float], ...] = ()


WORKLOADS = {
    # A Crystal Reports export of invoice lines, in groups with headers.
    "crystal": Workload(
        ".xml",
        rows.crystal_row,
        XML_DECLARATION + '<CrystalReport xmlns="urn:crystal-reports:schemas:report-detail">\n',
        "</CrystalReport>\n",
        rows.crystal_groups,
    ),
    # Stack Exchange posts, whose fields are attributes with long escaped text.
    "posts": Workload(".xml", rows.posts_row, XML_DECLARATION + "<posts>\n", "</posts>\n"),
    # Indented elements, of which some are optional and one is nested.
    "orders": Workload(".xml", rows.orders_row, XML_DECLARATION + "<orders>\n", "</orders>\n"),
    # `orders` with CRLF, tabs, single quotes and long prefixed names.
    "respelled": Workload(
        ".xml",
        rows.respelled_row,
        rows.respell(XML_DECLARATION + '<orders xmlns:commerce="urn:example:commerce">\n'),
        rows.respell("</orders>\n"),
    ),
    # `posts` with the order and spacing of attributes random on every row.
    "shuffled": Workload(".xml", rows.shuffled_row, XML_DECLARATION + "<posts>\n", "</posts>\n"),
    # Taxi trips in 18 columns, mostly numbers and times.
    "trips": Workload(".csv", rows.trips_row, rows.TRIPS_HEADER),
    # `trips` with spaces between the fields.
    "whitespace": Workload(
        ".txt", lambda fake: rows.spaced(rows.trips_row(fake)), rows.spaced(rows.TRIPS_HEADER)
    ),
    # `trips` in columns of fixed widths, with blank fields and spaces within its times.
    "fixed": Workload(
        ".txt", rows.trips_row, rows.aligned(rows.TRIPS_HEADER), wrap=rows.aligned_rows
    ),
    # Quoted text with commas, quotes and line breaks.
    "reviews": Workload(".csv", rows.reviews_row, rows.REVIEWS_HEADER),
    # Web events with optional keys and a nested object.
    "events": Workload(".jsonl", rows.events_row),
    # A web server's access log, in the combined format.
    "access": Workload(".log", rows.access_row),
    # 500 columns, of which a row has 20 to 40.
    "sparse": Workload(".jsonl", rows.sparse_row),
    # Objects and lists, seven levels deep.
    "nested": Workload(".jsonl", rows.nested_row),
    # Ten floats of 17 digits on each row.
    "floats": Workload(".csv", rows.floats_row, ",".join(["id", *rows.FLOAT_COLUMNS]) + "\n"),
    # Text in six scripts, almost none of it ASCII.
    "multilingual": Workload(".csv", rows.multilingual_row, "id,author,title,text\n"),
    # OpenStreetMap: nodes, of which a few have tags, then ways and then relations.
    "osm": Workload(
        ".xml",
        documents.map_node,
        XML_DECLARATION + '<osm version="0.6">\n <bounds minlat="47" maxlat="49"/>\n',
        "</osm>\n",
        later=((documents.map_way, 0.3), (documents.map_relation, 0.04)),
    ),
    # Orders with a customer, tags, payments and lines, which have discounts.
    "purchases": Workload(".jsonl", documents.purchase),
    # `purchases` as an array in one document.
    "export": Workload(
        ".json",
        documents.purchase,
        documents.EXPORT_START,
        documents.EXPORT_END,
        documents.as_array_items,
    ),
    # `trips` as 5,000 files of 20 KB.
    "files": Workload("", rows.trips_row, rows.TRIPS_HEADER),
}


def batches(workload: Workload, megabytes: float, is_pooled: bool) -> Iterator[list[bytes]]:
    """Yields batches of rows forever. Their ids count up from 1."""
    fake = Faker(seed=1)

    def render(count: int) -> list[list[bytes]]:
        return [workload.row(fake).encode().split(rows.ID.encode()) for _ in range(count)]

    pool = render(min(POOL_SIZE, max(BATCH_ROWS, int(megabytes * 1000)))) if is_pooled else []
    first_id = 1
    while True:
        picks = fake.choices(pool, k=BATCH_ROWS) if is_pooled else render(BATCH_ROWS)
        batch = [(b"%d" % row_id).join(pieces) for row_id, pieces in enumerate(picks, first_id)]
        yield list(workload.wrap(fake, batch)) if workload.wrap else batch
        first_id += BATCH_ROWS


def sections(workload: Workload, megabytes: float, is_pooled: bool) -> Iterator[bytes]:
    """Yields the bytes of each kind of row in turn, and those of the last forever."""
    kinds = [(workload.row, 1 - sum(share for _, share in workload.later)), *workload.later]
    for number, (row, share) in enumerate(kinds, 1):
        left = share * megabytes * 1e6
        for piece in map(b"".join, batches(replace(workload, row=row), megabytes, is_pooled)):
            yield piece
            if (left := left - len(piece)) <= 0 and number < len(kinds):
                break


def write_file(workload: Workload, pieces: Iterator[bytes], size: float, out: Path) -> None:
    with out.open("wb") as file:
        written = file.write(workload.header.encode())
        while written < size:
            written += file.write(next(pieces))
        file.write(workload.footer.encode())


def generate(workload: Workload, megabytes: float, out: Path, is_pooled: bool = True) -> None:
    if workload.suffix:
        write_file(workload, sections(workload, megabytes, is_pooled), megabytes * 1e6, out)
        return
    out.mkdir(exist_ok=True)
    single_rows = (row for batch in batches(workload, megabytes, is_pooled) for row in batch)
    for number in range(max(2, round(megabytes * SMALL_FILES_PER_MEGABYTE))):
        write_file(workload, single_rows, SMALL_FILE_BYTES, out / f"{number:06}.csv")


def files_of(path: Path) -> list[Path]:
    return sorted(path.iterdir()) if path.is_dir() else [path]


def megabytes_of(path: Path) -> float:
    return sum(file.stat().st_size for file in files_of(path)) / 1e6
