"""The rows of each workload, drawn from a seeded random source."""

import json
import random
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import accumulate

ID = "\0"  # Stands for the row's id in a pre-rendered row; may occur more than once.
EPOCH = datetime(2024, 1, 1)
XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

# ruff: noqa: SIM905
COMMON_WORDS = """the to a and I of is it in that for this with not on but have my be
    you as when can was if use from would like so an work get one all very time after
    good value file error data function code product quality price great using order
    return string list server problem because should different example working
    delivery recommend application database performance configuration""".split()
SYLLABLES = "ka lo mi ter son an re vi pol den ex ul tra con be st or in al ur".split()
FIRST_NAMES = """James Mary Robert Linda Michael Sarah David Emma Wei Priya Ahmed Olga
    Daniel Laura Kenji Fatima Thomas Anna José Zoë Søren François""".split()
LAST_NAMES = """Smith Johnson Williams Brown Jones Miller Davis Wilson Chen Patel Kim
    Ivanova Rossi Silva Tanaka Okafor Anderson Novak Müller García O'Brien""".split()
CITIES = [
    ("New York", "US"), ("Chicago", "US"), ("San Francisco", "US"), ("Austin", "US"),
    ("London", "GB"), ("Manchester", "GB"), ("Berlin", "DE"), ("München", "DE"),
    ("Paris", "FR"), ("Madrid", "ES"), ("São Paulo", "BR"), ("Toronto", "CA"),
    ("Sydney", "AU"), ("Mumbai", "IN"), ("東京", "JP"), ("Kraków", "PL"),
]  # fmt: skip
USER_AGENTS = [
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/124.0.0.0",
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) Mobile/15E148",
    "Mozilla/5.0 (X11; Linux x86_64; rv:125.0) Gecko/20100101 Firefox/125.0",
    "okhttp/4.12.0",
]


class Faker(random.Random):
    """A random source with a Zipf-distributed vocabulary."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        rare = ["".join(self.choices(SYLLABLES, k=self.randint(2, 4))) for _ in range(5000)]
        self.vocabulary = COMMON_WORDS + rare
        self._weights = list(accumulate(1 / (n + 2) for n in range(len(self.vocabulary))))
        self._phrases = [self.words(3, 8) for _ in range(30_000)]

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def words(self, fewest: int, most: int) -> str:
        count = self.randint(fewest, most)
        return " ".join(self.choices(self.vocabulary, cum_weights=self._weights, k=count))

    def phrase(self) -> str:
        return self.choice(self._phrases)

    def prose(self, templates: list[str], length: int) -> str:
        """Fills templates with phrases until there are at least `length` characters."""
        text = ""
        while len(text) < length:
            text += self.choice(templates) % self.phrase()
        return text

    def skewed(self, most: int) -> int:
        """An integer in 1..most, usually small."""
        return min(most, int(self.paretovariate(1.2)))

    def moment(self) -> datetime:
        return EPOCH + timedelta(milliseconds=self.randrange(365 * 86_400_000))

    def person(self) -> str:
        return f"{self.choice(FIRST_NAMES)} {self.choice(LAST_NAMES)}"


def iso_millis(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds")


def crystal_field(number: int, name: str, formatted: str, value: str) -> str:
    return (
        f'<Field Name="Field{number}" FieldName="{{t.{name}}}">'
        f"<FormattedValue>{formatted}</FormattedValue><Value>{value}</Value></Field>"
    )


def crystal_row(fake: Faker) -> str:
    quantity, price = fake.skewed(999), round(fake.lognormvariate(4, 1.2), 2)
    amount, day = quantity * price, fake.moment().date()
    sku, description = f"A{fake.randrange(4000):05}", fake.words(2, 4).upper()
    fields = [
        ("amount", f"{amount:,.2f}", f"{amount:.2f}"),
        ("id", ID, ID),
        ("date", f"{day:%d/%m/%Y}", f"{day}T00:00:00"),
        ("sku", sku, sku),
        ("description", description, description),
        ("quantity", str(quantity), str(quantity)),
        ("price", f"{price:,.2f}", f"{price:.2f}"),
        ("tax", f"{amount * 0.19:,.2f}", f"{amount * 0.19:.2f}"),
    ]
    cells = [crystal_field(number, *field) for number, field in enumerate(fields, 1)]
    if fake.chance(0.30):
        discount = fake.uniform(0, 30)
        cells.append(crystal_field(9, "discount", f"{discount:.1f}%", f"{discount:.2f}"))
    if fake.chance(0.01):
        note = f"{fake.person()} &amp; Co."
        cells.append(crystal_field(10, "note", note, note))
    unit = fake.choice(["each", "kg", "box"])
    cells.append(f'<Text Name="Text20"><TextValue>{unit}</TextValue></Text>')
    return f'<Details Level="3"><Section SectionNumber="0">{"".join(cells)}</Section></Details>\n'


def crystal_groups(fake: Faker, rows: list[bytes]) -> Iterator[bytes]:
    """Wraps a batch in one outer group of invoices, each with a header and 1-24 rows."""
    yield b'<Group Level="1">\n'
    start = 0
    while start < len(rows):
        end, customer = start + fake.randint(1, 24), fake.person()
        field = crystal_field(11, "customer", customer, customer)
        header = f'<GroupHeader><Section SectionNumber="0">{field}</Section></GroupHeader>'
        yield f'<Group Level="2">{header}\n'.encode()
        yield from rows[start:end]
        yield b"</Group>\n"
        start = end
    yield b"</Group>\n"


POST_MARKUP = [
    "&lt;p&gt;%s.&lt;/p&gt;&#xA;&#xA;",
    "%s, ",
    "%s. ",
    "%s ",
    "&lt;code&gt;%s&lt;/code&gt; ",
    "&lt;pre&gt;&lt;code&gt;if (a &amp;lt; b)&#xA;    log(&quot;%s&quot;);&#xA;"
    "&lt;/code&gt;&lt;/pre&gt;&#xA;",
    "&lt;a href=&quot;https://example.com/q&quot; rel=&quot;nofollow&quot;&gt;%s&lt;/a&gt; ",
    "&lt;li&gt;%s&lt;/li&gt;&#xA;",
]


def post_attributes(fake: Faker) -> dict[str, object]:
    question, created = fake.chance(0.4), fake.moment()
    active = iso_millis(created + timedelta(seconds=fake.expovariate(1e-6)))
    body_length = int(min(1850, max(100, fake.lognormvariate(6.3, 0.7))))
    post: dict[str, object] = {"Id": ID, "PostTypeId": 1 if question else 2}
    if not question:
        post["ParentId"] = fake.randint(1, 5_000_000)
    elif fake.chance(0.5):
        post["AcceptedAnswerId"] = fake.randint(1, 5_000_000)
    post.update(CreationDate=iso_millis(created), Score=fake.skewed(5000) - fake.randint(0, 2))
    if question:
        post["ViewCount"] = int(fake.lognormvariate(6, 1.5))
    post["Body"] = fake.prose(POST_MARKUP, body_length)
    if fake.chance(0.97):
        post["OwnerUserId"] = fake.randint(1, 900_000)
    if fake.chance(0.35):
        post.update(LastEditorUserId=fake.randint(1, 900_000), LastEditDate=active)
    post["LastActivityDate"] = active
    if question:
        tags = fake.choices(fake.vocabulary[30:500], k=fake.randint(1, 5))
        post["Title"] = f"How to {fake.phrase()}?"
        post["Tags"] = "".join(f"&lt;{tag}&gt;" for tag in tags)
        post["AnswerCount"] = fake.skewed(40) - 1
    post["CommentCount"] = fake.skewed(30) - 1
    if question and fake.chance(0.2):
        post["FavoriteCount"] = fake.skewed(500)
    if question and fake.chance(0.05):
        post["ClosedDate"] = active
    if fake.chance(0.9):
        post["ContentLicense"] = fake.choice(["CC BY-SA 3.0", "CC BY-SA 4.0"])
    return post


def posts_row(fake: Faker) -> str:
    attributes = " ".join(f'{name}="{value}"' for name, value in post_attributes(fake).items())
    return f"  <row {attributes} />\n"


def shuffled_row(fake: Faker) -> str:
    """A post with its attributes in any order, and any spacing around them."""
    gaps, signs = [" ", "  ", "\t", "\n    "], ["=", "=", " = ", "= "]
    attributes = [
        f'{fake.choice(gaps)}{name}{fake.choice(signs)}"{value}"'
        for name, value in post_attributes(fake).items()
    ]
    fake.shuffle(attributes)
    return f"{fake.choice(gaps)}<row{''.join(attributes)}{fake.choice(['', *gaps])}/>\n"


def orders_row(fake: Faker) -> str:
    placed, (city, country) = fake.moment(), fake.choice(CITIES)
    status = fake.choices(["delivered", "shipped", "pending", "cancelled"], [70, 18, 9, 3])[0]
    lines = [
        f"<customer_id>{fake.randint(1, 500_000)}</customer_id>",
        f"<customer>{fake.person()}</customer>",
        f"<order_date>{placed.date()}</order_date>",
        f"<status>{status}</status>",
        f"<product>{fake.words(2, 4).title()}</product>",
        f"<quantity>{fake.skewed(200)}</quantity>",
        f"<price>{fake.lognormvariate(3.5, 1):.2f}</price>",
    ]
    if fake.chance(0.3):
        lines.append(f"<discount>{fake.randint(1, 10) * 0.05:.2f}</discount>")
    lines += ["<shipping>", f"  <city>{city}</city>", f"  <country>{country}</country>"]
    if status in ("delivered", "shipped"):
        shipped = placed + timedelta(hours=fake.uniform(2, 120))
        lines.append(f"  <shipped_at>{shipped.isoformat(timespec='seconds')}</shipped_at>")
    lines.append("</shipping>")
    if fake.chance(0.1):
        lines.append(f"<note>{fake.phrase()} &amp; {fake.words(1, 3)}</note>")
    body = "".join(f"    {line}\n" for line in lines)
    return f'  <order id="{ID}">\n{body}  </order>\n'


def long_name(name: str) -> str:
    return "PurchaseOrder" + name.title().replace("_", "")


def respell(xml: str) -> str:
    """The same document with CRLF, tabs, single quotes and long prefixed names."""
    xml = re.sub(r"(</?)(\w+)", lambda tag: f"{tag[1]}commerce:{long_name(tag[2])}", xml)
    return xml.replace("  ", "\t").replace('"', "'").replace("\n", "\r\n")


def respelled_row(fake: Faker) -> str:
    return respell(orders_row(fake))


TRIPS_HEADER = (
    "trip_id,vendor,pickup_at,dropoff_at,passenger_count,trip_distance,rate_code,"
    "store_and_fwd,pickup_zone,dropoff_zone,payment_type,fare_amount,extra,mta_tax,"
    "tip_amount,tolls_amount,congestion_surcharge,total_amount\n"
)


def trips_row(fake: Faker) -> str:
    """One trip in a hundred has payment_type "dispute"."""
    pickup, miles = fake.moment().replace(microsecond=0), fake.lognormvariate(0.7, 0.8)
    dropoff = pickup + timedelta(seconds=int(90 + miles * fake.uniform(150, 420)))
    payment = fake.choices(["card", "cash", "no_charge", "dispute"], [74, 23, 2, 1])[0]
    fare = round(3 + miles * 3.5, 1)
    tip = fare * fake.uniform(0.1, 0.3) if payment == "card" else 0
    tolls = 6.94 if fake.chance(0.08) else 0
    charges = [fare, fake.choice([0, 1, 2.5]), 0.5, tip, tolls, fake.choice([0, 2.5, 2.5])]
    cells = [
        ID,
        fake.choice(["CMT", "VTS", "VTS", "DDS"]),
        pickup,
        dropoff,
        fake.skewed(6) if fake.chance(0.97) else "",
        f"{miles:.2f}",
        1 if fake.chance(0.94) else fake.randint(2, 6),
        "Y" if fake.chance(0.005) else "N",
        fake.randint(1, 265),
        fake.randint(1, 265),
        payment,
        *(f"{charge:.2f}" for charge in [*charges, sum(charges)]),
    ]
    return ",".join(map(str, cells)) + "\n"


TRIPS_WIDTHS = [9, 7, 20, 20, 16, 14, 10, 14, 12, 13, 13, 12, 6, 8, 11, 13, 21, 13]


def spaced(line: str) -> str:
    """A line of `trips` with a space between its fields, none of which is empty or has a space."""
    return line.replace(" ", "T").replace(",,", ",0,").replace(",", " ")


def aligned(line: str) -> str:
    """A line of `trips` with each field padded to its width."""
    cells = zip(line.rstrip().split(","), TRIPS_WIDTHS, strict=True)
    return "".join(cell.rjust(width) for cell, width in cells) + "\n"


def aligned_rows(_: Faker, batch: list[bytes]) -> Iterator[bytes]:
    return (aligned(row.decode()).encode() for row in batch)


REVIEWS_HEADER = (
    "review_id,product_id,reviewer,rating,helpful_votes,verified,posted_on,title,text\n"
)
REVIEW_PROSE = [*["%s, ", "%s. "] * 4, "%s! ", '"%s" ', "%s.\n"]


def csv_cell(text: str) -> str:
    if any(special in text for special in ',"\n'):
        return '"' + text.replace('"', '""') + '"'
    return text


def reviews_row(fake: Faker) -> str:
    text_length = int(min(3000, fake.lognormvariate(5.4, 0.8)))
    cells = [
        ID,
        f"B0{fake.randrange(20_000) * 104_729:08X}",
        fake.person(),
        fake.choices([1, 2, 3, 4, 5], [9, 5, 8, 20, 58])[0],
        fake.skewed(2000) - 1,
        "true" if fake.chance(0.85) else "false",
        fake.moment().date(),
        csv_cell(fake.prose(REVIEW_PROSE, 1).rstrip(" \n")),
        csv_cell(fake.prose(REVIEW_PROSE, text_length).rstrip(", \n")),
    ]
    return ",".join(map(str, cells)) + "\n"


def json_line(record: dict[str, object], ensure_ascii: bool = False) -> str:
    members = json.dumps(record, separators=(",", ":"), ensure_ascii=ensure_ascii)
    return f'{{"id":{ID},{members[1:]}\n'


def events_row(fake: Faker) -> str:
    """One event in a hundred has the type "purchase"."""
    kind = fake.choices(["view", "click", "scroll", "search", "purchase"], [55, 25, 11, 8, 1])[0]
    city, country = fake.choice(CITIES)
    event: dict[str, object] = {
        "ts": iso_millis(fake.moment()) + "Z",
        "type": kind,
        "user_id": fake.randint(1, 2_000_000),
        "session": f"{fake.getrandbits(64):016x}",
        "path": "/" + fake.words(1, 4).replace(" ", "/"),
        "status": fake.choices([200, 304, 404, 500], [90, 6, 3, 1])[0],
        "duration_ms": round(fake.lognormvariate(4, 1), 2),
        "logged_in": fake.chance(0.6),
        "geo": {"country": country, "city": city, "lat": round(fake.uniform(-40, 60), 4)},
        "agent": fake.choice(USER_AGENTS),
    }
    if fake.chance(0.5):
        referrer = f"https://{fake.choice(fake.vocabulary[100:400])}.example.com/"
        event["referrer"] = referrer if fake.chance(0.8) else None
    if kind == "purchase" or fake.chance(0.1):
        event["amount"] = round(fake.lognormvariate(3.5, 1), 2)
    if fake.chance(0.15):
        event["message"] = f'{fake.phrase()}: "{fake.words(1, 2)}"\n\tat C:\\app\\main'
    return json_line(event, ensure_ascii=fake.chance(0.2))


def access_row(fake: Faker) -> str:
    host = ".".join(str(fake.randint(1, 254)) for _ in range(4))
    user = fake.choice(fake.vocabulary[100:400]) if fake.chance(0.05) else "-"
    method = fake.choices(["GET", "POST", "HEAD"], [88, 10, 2])[0]
    path = "/" + fake.words(1, 4).replace(" ", "/") + (f"?id={ID}" if fake.chance(0.3) else "")
    status = fake.choices([200, 304, 404, 500], [90, 6, 3, 1])[0]
    size = "-" if status == 304 else int(fake.lognormvariate(8, 1.5))
    site = fake.choice(fake.vocabulary[100:400])
    referer = f"https://{site}.example.com/" if fake.chance(0.6) else "-"
    return (
        f"{host} - {user} [{fake.moment():%d/%b/%Y:%H:%M:%S} +0100] "
        f'"{method} {path} HTTP/1.1" {status} {size} "{referer}" "{fake.choice(USER_AGENTS)}"\n'
    )


SPARSE_COLUMNS = {f"property_{n:03}": ("int", "float", "str")[n % 3] for n in range(500)}


def sparse_row(fake: Faker) -> str:
    """Has 20 to 40 of the 500 columns."""
    draw = {
        "int": lambda: fake.randrange(100_000),
        "float": lambda: round(fake.uniform(0, 1000), 2),
        "str": lambda: fake.choice(fake.vocabulary),
    }
    names = sorted(fake.sample(list(SPARSE_COLUMNS), fake.randint(20, 40)))
    return json_line({name: draw[SPARSE_COLUMNS[name]]() for name in names})


def nested_row(fake: Faker) -> str:
    """An order whose shipments hold items that hold lists: seven levels in all."""

    def item() -> dict[str, object]:
        return {
            "sku": f"A{fake.randrange(4000):05}",
            "price": {"amount": round(fake.lognormvariate(3.5, 1), 2), "currency": "EUR"},
            "tags": fake.choices(COMMON_WORDS, k=fake.randint(0, 3)),
            "sizes": [fake.randint(1, 200) for _ in range(fake.randint(1, 4))],
        }

    def shipment() -> dict[str, object]:
        items = [item() for _ in range(fake.randint(1, 4))]
        return {"carrier": fake.choice(["DHL", "UPS", "FedEx"]), "items": items}

    place = {"lat": round(fake.uniform(-40, 60), 4), "lon": round(fake.uniform(-120, 140), 4)}
    address = {"city": fake.choice(CITIES)[0], "geo": place}
    return json_line(
        {
            "customer": {"name": fake.person(), "address": address},
            "order": {"shipments": [shipment() for _ in range(fake.randint(1, 3))]},
        }
    )


FLOAT_COLUMNS = [f"x{n}" for n in range(10)]


def floats_row(fake: Faker) -> str:
    numbers = (fake.gauss(0, 10.0 ** (n - 4)) for n in range(len(FLOAT_COLUMNS)))
    return ",".join([ID, *(f"{number:.17g}" for number in numbers)]) + "\n"


# Greek, Cyrillic, Arabic, Devanagari, CJK and emoji: two, three and four bytes in UTF-8.
SCRIPTS = [
    [chr(code) for code in range(first, first + 24)]
    for first in (0x3B1, 0x430, 0x620, 0x915, 0x4E00, 0x1F600)
]


def multilingual_row(fake: Faker) -> str:
    letters = fake.choices(SCRIPTS, [10, 25, 15, 15, 30, 5])[0]

    def words(count: int) -> str:
        drawn = ("".join(fake.choices(letters, k=fake.randint(2, 9))) for _ in range(count))
        return " ".join(drawn)

    text = ", ".join(words(fake.randint(3, 8)) for _ in range(fake.randint(1, 6)))
    return ",".join([ID, words(2), words(fake.randint(2, 5)), csv_cell(text)]) + "\n"
