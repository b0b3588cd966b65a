"""The records of the workloads that hold several related tables."""

import json
from collections.abc import Iterator
from datetime import timedelta

from bench.rows import CITIES, ID, Faker, json_line

MAP_KEYS = {
    "highway": ["residential", "service", "footway", "crossing", "primary", "bus_stop"],
    "building": ["yes", "house", "apartments", "garage"],
    "surface": ["asphalt", "paved", "gravel", "sett"],
    "amenity": ["bench", "parking", "restaurant", "school"],
    "source": ["survey", "aerial imagery"],
    "oneway": ["yes", "no"],
    "maxspeed": ["30", "50", "100"],
    "name": [],
    "addr:street": [],
    "addr:housenumber": [str(number) for number in range(1, 120)],
}


def map_element(fake: Faker, name: str, own_attributes: str, children: list[str]) -> str:
    user = fake.skewed(4000)
    start = (
        f' <{name} id="{ID}" visible="true" version="{fake.skewed(60)}" '
        f'changeset="{fake.randrange(150_000_000)}" timestamp="{fake.moment():%Y-%m-%dT%H:%M:%SZ}" '
        f'user="{fake.vocabulary[user]}" uid="{user * 977}"{own_attributes}'
    )
    body = "".join(f"  {child}\n" for child in children)
    return f"{start}>\n{body} </{name}>\n" if children else f"{start}/>\n"


def map_tags(fake: Faker, most: int) -> list[str]:
    return [
        f'<tag k="{key}" v="{fake.choice(MAP_KEYS[key] or [fake.words(1, 3).title()])}"/>'
        for key in fake.sample(list(MAP_KEYS), fake.randint(1, most))
    ]


def map_node(fake: Faker) -> str:
    place = f' lat="{fake.uniform(47, 49):.7f}" lon="{fake.uniform(10, 13):.7f}"'
    return map_element(fake, "node", place, map_tags(fake, 6) if fake.chance(0.15) else [])


def map_way(fake: Faker) -> str:
    first = fake.randrange(10**10)
    nodes = [f'<nd ref="{first + step}"/>' for step in range(1 + 3 * fake.skewed(60))]
    return map_element(fake, "way", "", nodes + map_tags(fake, 7))


def map_relation(fake: Faker) -> str:
    members = [
        f'<member type="{fake.choice(["way", "way", "node"])}" ref="{fake.randrange(10**9)}" '
        f'role="{fake.choice(["", "", "outer", "inner", "stop"])}"/>'
        for _ in range(4 * fake.skewed(100))
    ]
    return map_element(fake, "relation", "", members + map_tags(fake, 8))


def purchase_line(fake: Faker) -> dict[str, object]:
    discounts = [
        {"code": f"SAVE{fake.randint(1, 8) * 5}", "amount": round(fake.uniform(0.5, 20), 2)}
        for _ in range(fake.choice([0, 0, 0, 1, 1, 2]))
    ]
    return {
        "sku": f"A{fake.randrange(20_000):05}",
        "product": fake.words(2, 4).title(),
        "quantity": fake.skewed(50),
        "price": round(fake.lognormvariate(3.5, 1), 2),
        "discounts": discounts,
    }


def purchase(fake: Faker) -> str:
    placed, (city, country) = fake.moment(), fake.choice(CITIES)
    payments = [
        {
            "method": fake.choice(["card", "card", "transfer", "voucher"]),
            "amount": round(fake.lognormvariate(4.5, 1), 2),
            "paid_at": f"{placed + timedelta(seconds=fake.randrange(9000)):%Y-%m-%dT%H:%M:%SZ}",
        }
        for _ in range(fake.choice([1, 1, 1, 2]))
    ]
    address = {"street": fake.words(1, 2).title(), "city": city, "country": country}
    record = {
        "placed_at": f"{placed:%Y-%m-%dT%H:%M:%SZ}",
        "status": fake.choices(["delivered", "shipped", "pending"], [70, 20, 10])[0],
        "is_gift": fake.chance(0.05),
        "customer": {"id": fake.randint(1, 500_000), "name": fake.person(), "address": address},
        "tags": fake.sample(["web", "app", "promo", "repeat", "express"], fake.randint(0, 3)),
        "lines": [purchase_line(fake) for _ in range(fake.randint(1, 6))],
        "payments": payments,
    }
    return json_line(record | ({"note": fake.phrase()} if fake.chance(0.1) else {}))


def as_array_items(_fake: Faker, lines: list[bytes]) -> Iterator[bytes]:
    return (line[:-1] + b",\n" for line in lines)


EXPORT_START = '{"shop":"Example","exported_at":"2025-01-01T00:00:00Z","orders":[\n'
EXPORT_END = json.dumps({"id": 0, "status": "pending"}) + '],"is_complete":true}\n'
